// Lookup tables for GELU and exp2 at precisions below fp32. AVX-512 holds each
// table in two registers, and looks up all lanes with one instruction.

#ifndef ESMARK_ENGINE_KERNELS_CPU_SIMD_TABLES_H_
#define ESMARK_ENGINE_KERNELS_CPU_SIMD_TABLES_H_

#include <array>
#include <cstdint>
#include <numbers>

namespace esmark::internal::cpu {

// GELU(x) = max(x, 0) + t(|x|), where t(s) = -s Phi(-s). This table
// approximates t with a parabola around each multiple of kSpacing. Its error is
// 2e-5.
struct GeluTable {
  static constexpr int kIntervals = 32;
  static constexpr double kLimit = 5;  // Beyond it, |t| is under 2e-6.
  static constexpr double kSpacing = kLimit / (kIntervals - 1);

  // Returns t(s), from its Taylor series, since std::erf() is not constexpr.
  static constexpr double Tail(double s) {
    double integral = 0;
    double term = s;
    for (int n = 0; n < 80; ++n) {
      integral += term / (2 * n + 1);
      term *= -s * s / (2 * n + 2);
    }
    return -s *
           (0.5 - integral * std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  }

  // Each parabola goes through the three Chebyshev nodes of its interval.
  constexpr GeluTable() {
    constexpr double kReach = kSpacing * std::numbers::sqrt3 / 4;
    for (int i = 0; i < kIntervals; ++i) {
      const double centre = i * kSpacing;
      const double below = Tail(centre - kReach);
      const double above = Tail(centre + kReach);
      const double slope = (above - below) / (2 * kReach);
      const double bend =
          (above - 2 * Tail(centre) + below) / (2 * kReach * kReach);
      coefficients[0][i] =
          static_cast<float>(Tail(centre) - centre * (slope - bend * centre));
      coefficients[1][i] = static_cast<float>(slope - 2 * bend * centre);
      coefficients[2][i] = static_cast<float>(bend);
    }
  }

  // [power of s][interval]
  alignas(64) std::array<std::array<float, kIntervals>, 3> coefficients = {};
};
inline constexpr GeluTable kGeluTable;

// Read as a bf16 number, the integer 128 (x + 127) is 2^x at each whole x, and
// a straight line in between. For each value of the integer's 7 low bits, this
// table holds how far the line lies above 2^x, rounded to units in the last
// place.
struct Exp2Table {
  static constexpr int kEntries = 128;

  constexpr Exp2Table() {
    for (int i = 0; i < kEntries; ++i) {
      double power = 0;
      double term = 1;
      for (int n = 1; n < 20; ++n) {
        power += term;
        term *= std::numbers::ln2 * i / kEntries / n;
      }
      const double half_units = 2 * (i - kEntries * (power - 1));
      excess[i] = static_cast<uint8_t>((static_cast<int>(half_units) + 1) / 2);
    }
  }

  alignas(64) std::array<uint8_t, kEntries> excess = {};
};
inline constexpr Exp2Table kExp2Table;

}  // namespace esmark::internal::cpu

#endif  // ESMARK_ENGINE_KERNELS_CPU_SIMD_TABLES_H_
