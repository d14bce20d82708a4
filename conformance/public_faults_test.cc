// Faults that users have reported in other implementations, each on the small
// input that shows it. The planted faults show that the cases catch them too.

#include <string>
#include <string_view>
#include <vector>

#include "conformance/cases/evidence.h"
#include "conformance/corpus.h"
#include "conformance/golden/sketch.h"
#include "conformance/testing.h"
#include "engine/checkpoint/checkpoint.h"
#include "engine/checkpoint/tensor_reader.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::conformance {
namespace {

class PublicFaultsTest : public testing::TestWithParam<std::string> {
 protected:
  static Engine Load(Precision precision = Precision::kFp32) {
    return Must(Engine::Load(kWeights8m,
                             {.precision = precision, .backend = GetParam()}));
  }

  static Array First(const std::vector<std::string>& texts, Output output,
                     Precision precision = Precision::kFp32) {
    return Must(Load(precision).Run(TokenizeAll(texts), {output}))
        .front()
        .at(output);
  }

  static CaseStatus StatusOf(std::string_view id,
                             Precision precision = Precision::kFp32) {
    Session session(
        LaunchOn8m({kEsmark, "serve", "--backend", GetParam()}, precision), 1);
    return RunById(id, session).status;
  }
};

// huggingface/transformers pull 44163.
TEST_P(PublicFaultsTest, MaskedScoresDoNotDependOnTheBatch) {
  EXPECT_LT(
      WorstError(First({"KA<mask>IS", Fragments(1, 200)[0]}, Output::kLogits),
                 First({"KA<mask>IS"}, Output::kLogits)),
      1e-5);
}

// huggingface/transformers pull 19587.
TEST_P(PublicFaultsTest, LogitsDoNotDriftOverAThousandResidues) {
  EXPECT_EQ(StatusOf("length/{model}/1022"), CaseStatus::kPass);
}

// uci-cbcl/esm-efficient, on 8M's logits.
TEST_P(PublicFaultsTest, LayerZeroIsTheEmbeddingTimes88Percent) {
  const Checkpoint file = Must(Checkpoint::Open(kWeights8m));
  Array table =
      TensorReader(1)
          .Read(file.tensors().at("esm.embeddings.word_embeddings.weight"))
          .ToArray();
  for (float& value : table.values) value *= 0.88f;
  Array expected;
  for (const int id : {0, 20, 15, 11, 2}) expected.Append(table.Rows(id, 1));
  EXPECT_LT(WorstError(LayerOf(First({"MKT"}, Output::kLayers), 0), expected),
            2e-6);
}

// ferritin-bio/ferritin pull 172.
TEST_P(PublicFaultsTest, EveryLayerAndEveryElementMatches) {
  EXPECT_EQ(StatusOf("parity/{model}/layers"), CaseStatus::kPass);
  EXPECT_EQ(StatusOf("parity/{model}/every-element"), CaseStatus::kPass);
}

// facebookresearch/esm 273.
TEST_P(PublicFaultsTest, LogitsDoNotMoveWithTheBatchSize) {
  EXPECT_LT(WorstError(First({"AAAA", std::string(30, 'Y')}, Output::kLogits),
                       First({"AAAA"}, Output::kLogits)),
            1e-5);
}

// pengzhangzhi/faplm 19.
TEST_P(PublicFaultsTest, ThereAreNoOutputsForPadding) {
  EXPECT_THAT(First({"MKT", std::string(30, 'Y')}, Output::kLogits).shape,
              testing::ElementsAre(5, 33));
}

// Dao-AILab/flash-attention 834.
TEST_P(PublicFaultsTest, PretrainedWeightsStayRightInHalfPrecision) {
  EXPECT_EQ(StatusOf("parity/{model}/layers", Precision::kBf16),
            CaseStatus::kPass);
  EXPECT_EQ(StatusOf("parity/{model}/layers", Precision::kFp16),
            CaseStatus::kPass);
}

// huggingface/transformers 39038.
TEST_P(PublicFaultsTest, TheDeadPositionTableLoadsWithoutNoise) {
  ASSERT_TRUE(Must(Checkpoint::Open(kWeights8m))
                  .tensors()
                  .contains("esm.embeddings.position_embeddings.weight"));
  testing::internal::CaptureStderr();
  Load();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

INSTANTIATE_TEST_SUITE_P(, PublicFaultsTest,
                         testing::Values("fast", "reference"),
                         [](const auto& test) { return test.param; });

}  // namespace

}  // namespace esmark::internal::conformance
