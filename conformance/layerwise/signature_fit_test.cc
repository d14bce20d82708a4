#include "conformance/layerwise/signature_fit.h"

#include <cstddef>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace esmark::internal::conformance {
namespace {

Array Noise(double size, std::mt19937& random) {
  Array array({2, 100, 64});
  std::normal_distribution<double> normal(0, size);
  for (float& value : array.values) value = static_cast<float>(normal(random));
  return array;
}

Array Plus(Array a, const Array& b, double times) {
  for (size_t i = 0; i < a.values.size(); ++i)
    a.values[i] += static_cast<float>(times * b.values[i]);
  return a;
}

TEST(SignatureFitTest, RecoversSharesThroughLargerNoise) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const std::vector<Array> signatures = {Noise(0.3, random),
                                           Noise(0.3, random)};
    const double coefficient = trial / 10.0 - 0.5;
    const Array error = Plus(Noise(1, random), signatures[1], coefficient);
    const auto solution = SignatureFit(error, signatures, 0, 2).Solve({0, 1});
    EXPECT_NEAR(solution.coefficients[0].value, 0, 0.12);
    EXPECT_NEAR(solution.coefficients[1].value, coefficient, 0.12);
    EXPECT_NEAR(solution.coefficients[1].visibility, 0.3, 0.02);
  }
}

TEST(SignatureFitTest, AFixedSignatureIsSubtractedAtItsFullSize) {
  std::mt19937 random(2);
  const std::vector<Array> signatures = {Noise(1, random), Noise(1, random)};
  const SignatureFit fit(Plus(signatures[0], signatures[1], 0.25), signatures,
                         1, 1);
  const auto solution = fit.Solve({1}, {0});
  EXPECT_NEAR(solution.coefficients[0].value, 0.25, 1e-5);
  EXPECT_LT(solution.unexplained, 1e-5 * fit.Solve({}).unexplained);
}

TEST(SignatureFitTest, ZeroAndRepeatedSignaturesGetNoShare) {
  std::mt19937 random(3);
  const Array signature = Noise(1, random);
  const std::vector<Array> signatures = {Array(signature.shape), signature,
                                         signature};
  const auto solution =
      SignatureFit(Plus(Noise(0.01, random), signature, 1), signatures, 0, 2)
          .Solve({0, 1, 2});
  EXPECT_EQ(solution.coefficients[0].visibility, 0);
  EXPECT_NEAR(solution.coefficients[1].value, 1, 0.01);
  EXPECT_EQ(solution.coefficients[2].visibility, 0);
}

TEST(SignatureFitTest, AShiftOfAllTokensIsNoError) {
  std::mt19937 random(4);
  const std::vector<Array> signatures = {Noise(1, random)};
  Array error = signatures[0];
  for (size_t i = 0; i < error.values.size(); i += 64) error.values[i] += 50;
  EXPECT_NEAR(
      SignatureFit(error, signatures, 0, 2).Solve({0}).coefficients[0].value, 1,
      1e-4);
}

// These coefficients come from real runs.
TEST(SignatureFitTest, AFaintSignatureInTheFirstLayerAloneIsNoFault) {
  // A correct bf16 runtime on 35M, fitted to tiny-epsilon.
  EXPECT_FALSE(ShowsFault({0.66, 0.075}, {-6.43, 0.003}));
  // That fault in fp16, and tanh GELU in bf16.
  EXPECT_TRUE(ShowsFault({0.79, 0.181}, {-0.04, 0.021}));
  EXPECT_TRUE(ShowsFault({0.94, 0.112}, {0.94, 0.128}));
}

}  // namespace

}  // namespace esmark::internal::conformance
