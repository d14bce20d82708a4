// How a protein that is longer than a model was trained on is cut into windows.
// These are ProteinGym's rules, so that scores agree with its published ones.

#ifndef ESMARK_ENGINE_PROTEINS_WINDOWS_H_
#define ESMARK_ENGINE_PROTEINS_WINDOWS_H_

#include <vector>

namespace esmark {

inline constexpr int kWindowTokens = 1024;

// The start of the window of `size` that has `place` nearest to its middle.
int CentredWindow(int place, int length, int size);

// The starts of windows of `size` that together cover `length`, and overlap by
// about a half.
std::vector<int> OverlappingWindows(int length, int size);

// How much a window of `tokens` counts at one of them. Near its ends, where it
// lacks context, that is almost nothing.
double WindowWeight(int token, int tokens);

}  // namespace esmark

#endif  // ESMARK_ENGINE_PROTEINS_WINDOWS_H_
