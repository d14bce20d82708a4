// Cuts a protein into windows when it is longer than a model was trained on.
// These are ProteinGym's rules, so that scores agree with its published ones.

#ifndef ESMARK_ENGINE_PROTEINS_WINDOWS_H_
#define ESMARK_ENGINE_PROTEINS_WINDOWS_H_

#include <vector>

namespace esmark::internal {

inline constexpr int kWindowTokens = 1024;

// Returns the start of the window of `size` whose middle is closest to position
// `place`, within a sequence of `length`.
int CentredWindow(int place, int length, int size);

// Returns the starts of windows of `size` that together cover a sequence of
// `length`, and overlap by about half.
std::vector<int> OverlappingWindows(int length, int size);

// Returns the weight of position `token` in a window of `tokens`, for averaging
// overlapping windows. It falls to almost zero near the window's ends, where
// the model lacks context.
double WindowWeight(int token, int tokens);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_PROTEINS_WINDOWS_H_
