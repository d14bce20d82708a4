#include "engine/load/normal_values.h"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numbers>
#include <random>

#include "absl/types/span.h"

// The logarithm, sine and cosine here are the fp32 approximations of the Cephes
// library, because the C library's results differ from PyTorch's in the last
// bit. The order of the roundings and the use of fused multiply-adds must match
// PyTorch's too.

namespace esmark::internal {
namespace {

// The Box-Muller transform pairs value i of a group with value i + 8.
constexpr size_t kGroupSize = 16;

// The coefficients run from the highest power down.
float Horner(float x, std::initializer_list<float> coefficients) {
  float sum = 0;
  for (const float coefficient : coefficients)
    sum = std::fma(sum, x, coefficient);
  return sum;
}

float ApproximateLog(float value) {
  int exponent = 0;
  float mantissa = std::frexp(value, &exponent);
  if (mantissa < std::numbers::sqrt2_v<float> / 2) {
    mantissa *= 2;
    --exponent;
  }
  const float x = mantissa - 1;
  const float square = x * x;
  const float series =
      Horner(x, {7.0376836292e-2f, -1.1514610310e-1f, 1.1676998740e-1f,
                 -1.2420140846e-1f, 1.4249322787e-1f, -1.6668057665e-1f,
                 2.0000714765e-1f, -2.4999993993e-1f, 3.3333331174e-1f});
  // log(2) is split into a large part that multiplies exactly, and the rest.
  const auto octaves = static_cast<float>(exponent);
  const float small = std::fma(series * x, square, octaves * -2.12194440e-4f);
  return std::fma(octaves, 0.693359375f, x + std::fma(square, -0.5f, small));
}

struct UnitVector {
  float cos;
  float sin;
};

// `angle` is from 0 to 2 pi.
UnitVector ApproximateCosAndSin(float angle) {
  const int quarter_turns =
      (static_cast<int>(angle * 1.27323954473516f) + 1) / 2;
  // pi / 4 is split into three parts, so that the subtraction loses little
  // precision.
  float x = angle;
  for (const float part :
       {0.78515625f, 2.4187564849853515625e-4f, 3.77489497744594108e-8f})
    x = std::fma(static_cast<float>(2 * quarter_turns), -part, x);
  const float square = x * x;
  const float even = Horner(
      square,
      {2.443315711809948e-5f, -1.388731625493765e-3f, 4.166664568298827e-2f});
  const float odd =
      Horner(square, {-1.9515295891e-4f, 8.3321608736e-3f, -1.6666654611e-1f});
  UnitVector vector = {std::fma(even * square, square, square * -0.5f) + 1,
                       std::fma(odd * square, x, x)};
  for (int turn = 0; turn < quarter_turns; ++turn)
    vector = {-vector.sin, vector.cos};
  return vector;
}

void FillGroup(float* group, float mean, float deviation,
               std::mt19937& random) {
  for (size_t i = 0; i < kGroupSize; ++i)
    group[i] = static_cast<float>(random() & 0xffffff) * 0x1p-24f;
  for (size_t i = 0; i < kGroupSize / 2; ++i) {
    float& partner = group[i + kGroupSize / 2];
    const float radius = std::sqrt(-2 * ApproximateLog(1 - group[i]));
    const UnitVector direction =
        ApproximateCosAndSin(2 * std::numbers::pi_v<float> * partner);
    group[i] = std::fma(radius * direction.cos, deviation, mean);
    partner = std::fma(radius * direction.sin, deviation, mean);
  }
}

// Fills a tensor that is smaller than one group. Its values are drawn in
// adjacent pairs, in fp64.
void FillPairs(absl::Span<float> values, double mean, double deviation,
               std::mt19937& random) {
  const auto uniform = [&] {
    const uint64_t high = random() & 0x1fffff;
    return static_cast<double>(high << 32 | random()) * 0x1p-53;
  };
  for (size_t i = 0; i < values.size(); i += 2) {
    const double angle = 2 * std::numbers::pi * uniform();
    const double radius = std::sqrt(-2 * std::log1p(-uniform()));
    values[i] = static_cast<float>(radius * std::cos(angle) * deviation + mean);
    if (i + 1 < values.size())
      values[i + 1] =
          static_cast<float>(radius * std::sin(angle) * deviation + mean);
  }
}

}  // namespace

void FillNormal(absl::Span<float> values, double mean, double deviation,
                uint32_t seed) {
  std::mt19937 random(seed);
  if (values.size() < kGroupSize)
    return FillPairs(values, mean, deviation, random);
  const auto fill_group_at = [&](size_t first) {
    FillGroup(&values[first], static_cast<float>(mean),
              static_cast<float>(deviation), random);
  };
  for (size_t first = 0; first + kGroupSize <= values.size();
       first += kGroupSize)
    fill_group_at(first);
  // If the size is not a multiple of kGroupSize, skip one draw for each
  // remaining value, and then redraw the last kGroupSize values.
  if (const size_t left = values.size() % kGroupSize; left > 0) {
    random.discard(left);
    fill_group_at(values.size() - kGroupSize);
  }
}

}  // namespace esmark::internal
