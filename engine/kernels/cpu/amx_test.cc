#include "engine/kernels/cpu/amx.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <random>
#include <vector>

#include "engine/kernels/cpu/emulation.h"
#include "engine/kernels/cpu/operand.h"
#include "gtest/gtest.h"

namespace esmark::internal::cpu {
namespace {

// Emulates AMX's instructions as Intel's manual defines them. Tile shapes that
// would fault on the hardware fail the test.
class EmulatedAmx {
 public:
  void Configure(const AmxConfig& config) {
    config_ = config;
    tiles_ = {};
    for (int tile = 0; tile < 16; ++tile) {
      EXPECT_EQ(Rows(tile) == 0, Words(tile) == 0);
      EXPECT_LE(std::max(Rows(tile), Words(tile)), tile < 8 ? 16 : 0);
    }
  }
  void Release() { Configure({}); }

  template <int kTile, typename Element>
  void Load(const Element* from, size_t stride) {
    ASSERT_GT(Rows(kTile), 0);
    for (int row = 0; row < Rows(kTile); ++row)
      std::memcpy(tiles_[kTile][row].data(), from + row * stride,
                  Words(kTile) * sizeof(Word));
  }
  template <int kTile>
  void Store(float* to, size_t stride) {
    for (int row = 0; row < Rows(kTile); ++row)
      std::copy_n(tiles_[kTile][row].data(), Words(kTile), to + row * stride);
  }
  template <int kSum, int kLeft, int kRight>
  void MultiplyAdd() {
    ASSERT_TRUE(Rows(kSum) == Rows(kLeft) && Words(kLeft) == Rows(kRight) &&
                Words(kSum) == Words(kRight));
    for (int m = 0; m < Rows(kSum); ++m) {
      for (int k = 0; k < 2 * Words(kLeft); ++k) {
        for (int n = 0; n < Words(kSum); ++n) {
          tiles_[kSum][m][n] +=
              FeatureInWord({tiles_[kLeft][m][k / 2]}, k, Format::kBf16Pairs) *
              FeatureInWord({tiles_[kRight][k / 2][n]}, k, Format::kBf16Pairs);
        }
      }
    }
  }

 private:
  int Rows(int tile) const { return config_.rows[tile]; }
  int Words(int tile) const { return config_.bytes_per_row[tile] / 4; }

  AmxConfig config_;
  std::array<std::array<std::array<float, 16>, 16>, 8> tiles_ = {};
};

TEST(AmxTest, MultipliesWholeAndPartialRegisters) {
  constexpr int kTokens = 48;
  std::mt19937 random(1);
  // Small whole numbers have exact sums in any order.
  const auto pairs = [&](int count) {
    std::vector<Word> words(count);
    for (Word& word : words)
      word = PackBf16Pair(random() % 9 - 4.0f, random() % 9 - 4.0f);
    return words;
  };
  for (const int outputs : {8, 16, 40}) {
    for (const int steps : {4, 16, 44}) {
      const std::vector<Word> weights = pairs(outputs * steps);
      const std::vector<Word> operand = pairs(steps * kTokens);
      const auto multiply = [&](auto unit) {
        std::vector<float> sums(outputs * kTokens, 7);
        unit({outputs, kTokens, steps, weights.data(), operand.data(),
              sums.data()});
        return sums;
      };
      const std::vector<float> expected = multiply(MultiplyInScalars);
      EXPECT_EQ(multiply([](const MatrixProduct& product) {
                  EmulatedAmx amx;
                  MultiplyInAmxRegisters(product, amx);
                }),
                expected);
      if (HasAmx()) {
        EXPECT_EQ(multiply(MultiplyOnAmx), expected);
      }
    }
  }
}

}  // namespace
}  // namespace esmark::internal::cpu
