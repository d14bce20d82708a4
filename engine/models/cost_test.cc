#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/testing.h"
#include "engine/models/model_classes.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

ModelCost CostOfConfig(std::string_view config) {
  return Must(PlanModel(config, /*architecture=*/"", /*labels=*/0))
      .description.cost;
}

// ESM-2 8M has a feed-forward width of 1,280.
ModelCost CostOf8m(int feed_forward_width) {
  return CostOfConfig(absl::StrCat(
      R"({"model_type": "esm", "position_embedding_type": "rotary",
          "num_hidden_layers": 6, "hidden_size": 320, "vocab_size": 33,
          "num_attention_heads": 20, "intermediate_size": )",
      feed_forward_width, "}"));
}

TEST(CostTest, FlopsFollowTheFeedForwardWidth) {
  constexpr double kAttention = 8 * 320 * 320 + 4 * 320 * 100;
  EXPECT_EQ(CostOf8m(1280).Flops(100), 6 * 100 * (kAttention + 4 * 320 * 1280));
  EXPECT_EQ(CostOf8m(320).Flops(100), 6 * 100 * (kAttention + 4 * 320 * 320));
}

// The counts are those of num_parameters() in transformers, where ESM also has
// a contact head of 121.
TEST(CostTest, ParametersCountTiedAndSharedTensorsOnce) {
  EXPECT_EQ(CostOf8m(1280).parameters, 7'512'474 - 121);
  EXPECT_EQ(CostOfConfig(R"({"model_type": "t5"})").parameters, 60'506'624);
}

}  // namespace
}  // namespace esmark::internal
