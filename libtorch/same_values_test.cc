// The engine reimplements a few of PyTorch's functions. These tests check that
// it gets the same values.

#include <bit>
#include <cmath>
#include <cstdint>
#include <random>

#include "ATen/CPUGeneratorImpl.h"
#include "ATen/Version.h"
#include "ATen/ops/empty.h"
#include "absl/types/span.h"
#include "base/half.h"
#include "c10/util/BFloat16.h"
#include "c10/util/Half.h"
#include "engine/load/normal_values.h"
#include "gtest/gtest.h"
#include "libtorch/tensors.h"

namespace esmark::internal {
namespace {

TEST(SameValuesTest, SeededNormalValuesArePyTorchs) {
  // PyTorch's last bits depend on its kernel. We reproduce those of its AVX2
  // kernel.
  const bool same_kernel = at::get_cpu_capability().starts_with("AVX");
  for (const int64_t count : {1, 6, 15, 16, 17, 47, 200'003}) {
    for (const double mean : {0.0, 1.5}) {
      const auto seed = static_cast<uint32_t>(count + 4'000'000'000);
      Array ours({count});
      FillNormal(absl::MakeSpan(ours.values), mean, 0.02, seed);
      const at::Tensor theirs = at::empty(count).normal_(
          mean, 0.02, at::detail::createCPUGenerator(seed));
      EXPECT_LE(ViewOf(ours).sub(theirs).abs().max().item<float>(),
                same_kernel ? 0 : 3e-7)
          << count << " values around " << mean;
    }
  }
}

TEST(SameValuesTest, SixteenBitRoundingIsPyTorchs) {
  const auto same = [](float ours, float theirs) {
    return std::isnan(theirs) ? std::isnan(ours)
                              : std::bit_cast<uint32_t>(ours) ==
                                    std::bit_cast<uint32_t>(theirs);
  };
  std::mt19937 random(1);
  for (uint32_t high = 0; high < 1 << 16; ++high) {
    ASSERT_TRUE(
        same(Fp16BitsToFloat(high), c10::Half(high, c10::Half::from_bits())));
    // These are rounding ties in each format, and one value that is no tie.
    for (const uint32_t low :
         {0x1000u, 0x3000u, 0x8000u, static_cast<uint32_t>(random() >> 16)}) {
      const auto value = std::bit_cast<float>(high << 16 | low);
      ASSERT_TRUE(same(RoundToFp16(value), c10::Half(value))) << value;
      ASSERT_TRUE(same(RoundToBf16(value), c10::BFloat16(value))) << value;
    }
  }
}

}  // namespace
}  // namespace esmark::internal
