#include "ATen/core/Tensor.h"
#include "ATen/ops/cat.h"
#include "ATen/ops/empty.h"
#include "ATen/ops/linear.h"
#include "ATen/ops/ones.h"
#include "absl/status/status_matchers.h"
#include "base/testing.h"
#include "engine/device/device.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

TEST(SimPluginTest, OffersFourDevicesThatDoNotMix) {
  EXPECT_THAT(CanonicalDevice("sim:1"), IsBadInput("EngineOptions::plugin"));
  EXPECT_THAT(LoadPlugin("absent.so"), IsBadInput("absent.so"));
  ABSL_ASSERT_OK(LoadPlugin("engine/device/sim_plugin.so"));
  EXPECT_THAT(Must(Accelerators()),
              testing::ElementsAre("sim:0", "sim:1", "sim:2", "sim:3"));

  const at::Tensor host = at::ones({2, 2});
  const at::Tensor one = host.to(c10::Device("sim:1"));
  const at::Tensor two = one.to(c10::Device("sim:2"));
  EXPECT_EQ(two.mul(3).device().str(), "sim:2");
  EXPECT_EQ(two.matmul(two).sum().item<float>(), 8);
  EXPECT_TRUE(at::empty(3, one.options()).isnan().all().item<bool>());
  for (const at::Tensor& other : {two, host}) {
    const auto refused = testing::ThrowsMessage<c10::Error>(
        testing::ContainsRegex("(one|the same) device"));
    EXPECT_THAT([&] { return one.add(other); }, refused);
    EXPECT_THAT([&] { return at::linear(one, other); }, refused);
    EXPECT_THAT([&] { return at::cat({one, other}); }, refused);
  }
}

}  // namespace
}  // namespace esmark::internal
