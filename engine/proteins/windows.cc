#include "engine/proteins/windows.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace esmark::internal {

int CentredWindow(int place, int length, int size) {
  return std::clamp(place - size / 2, 0, std::max(length - size, 0));
}

std::vector<int> OverlappingWindows(int length, int size) {
  if (length <= size) return {0};
  const int stride = std::max(size / 2 - 1, 1);
  std::vector<int> starts;
  // Add windows from both ends toward the middle until they meet.
  for (int left = 0, right = length - size;; left += stride, right -= stride) {
    starts.insert(starts.end(), {left, right});
    const int overlap = left + size - right;
    if (overlap <= 1 && left + stride <= length - size) continue;
    if (overlap < stride) starts.push_back(length / 2 - size / 2);
    return starts;
  }
}

double WindowWeight(int token, int tokens) {
  const double place = static_cast<double>(token) * kWindowTokens / tokens;
  const auto rise = [](double distance) {
    return 1 / (1 + std::exp((128 - distance) / 16));
  };
  if (place >= 1 && place <= 256) return rise(place);
  return place >= 766 && place <= 1022 ? rise(1022 - place) : 1;
}

}  // namespace esmark::internal
