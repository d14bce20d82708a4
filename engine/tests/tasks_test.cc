// Expected values are transformers', from tools/goldens/make_tasks.py.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "base/text/json.h"
#include "engine/contacts.h"
#include "engine/embed.h"
#include "engine/engine.h"
#include "engine/kernels/cpu/isa.h"
#include "engine/marginals.h"
#include "engine/proteins/windows.h"
#include "engine/score.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "result/statistics.h"

namespace esmark::internal {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Not;
using ::testing::Pointwise;

using Method = ScoreOptions::Method;
using Pool = EmbedOptions::Pool;

constexpr char kWeights[] = "../esm2_8m";

Json Truth(const std::string& task) {
  return Must(ParseJson(Must(ReadFile("data/tasks.json")))).at(task);
}

auto IsNear(const Json& expected, double tolerance) {
  return Pointwise(DoubleNear(tolerance), expected.get<std::vector<double>>());
}

std::vector<double> Start(absl::Span<const float> row, size_t count = 8) {
  return {row.begin(), row.begin() + count};
}

std::vector<double> Scores(Engine& engine, const Json& truth, Method method) {
  return Must(Score(engine, truth["protein"].get<std::string>(),
                    truth["variants"].get<std::vector<std::string>>(),
                    {.method = method}));
}

class TasksTest : public testing::TestWithParam<EngineOptions> {
 protected:
  Engine engine_ = Must(Engine::Load(kWeights, GetParam()));
};

INSTANTIATE_TEST_SUITE_P(
    Backends, TasksTest,
    testing::Values(EngineOptions(), EngineOptions{.backend = "reference"},
                    EngineOptions{.device = "sim",
                                  .plugin = "engine/device/sim_plugin.so"}),
    [](const testing::TestParamInfo<EngineOptions>& info) {
      return info.param.backend + "_" + info.param.device;
    });

TEST_P(TasksTest, Pools) {
  const Json truth = Truth("embed");
  const std::string protein = truth["protein"];
  for (const auto& [name, pool] : {std::pair("mean", Pool::kMean),
                                   {"max", Pool::kMax},
                                   {"cls", Pool::kCls}}) {
    const Array last = Must(Embed(engine_, protein, {.pool = pool})).vectors;
    ASSERT_THAT(last.shape, ElementsAre(320));
    EXPECT_THAT(Start(last.values), IsNear(truth[name][1], 2e-5)) << name;
    const Array both =
        Must(Embed(engine_, protein, {.pool = pool, .layers = {3, -1}}))
            .vectors;
    ASSERT_THAT(both.shape, ElementsAre(2, 320));
    EXPECT_THAT(Start(both.row(0)), IsNear(truth[name][0], 2e-4)) << name;
    EXPECT_THAT(Start(both.row(1)), IsNear(truth[name][1], 2e-5)) << name;
  }
}

TEST_P(TasksTest, GivesARowForEachResidue) {
  const Json truth = Truth("embed");
  const Embedding rows = Must(EmbedAll(engine_, {"MKT", truth["protein"]},
                                       {.pool = Pool::kNone, .logits = true}))
                             .back();
  ASSERT_THAT(rows.vectors.shape, ElementsAre(70, 320));
  ASSERT_THAT(rows.logits.shape, ElementsAre(70, 33));
  EXPECT_THAT(Start(rows.vectors.row(69)),
              IsNear(truth["last_residue"][1], 2e-5));
  EXPECT_THAT(Start(rows.logits.row(69), 33),
              IsNear(truth["last_logits"], 2e-4));
}

TEST_P(TasksTest, ScoresByMarginalsAndInWindows) {
  for (const Json& truth : {Truth("score"), Truth("score_long")}) {
    EXPECT_THAT(Scores(engine_, truth, Method::kMaskedMarginals),
                IsNear(truth["masked"], 2e-4));
    EXPECT_THAT(Scores(engine_, truth, Method::kWildTypeMarginals),
                IsNear(truth["unmasked"], 2e-4));
  }
}

TEST_P(TasksTest, ScoresInsertionsAndDeletions) {
  const Json truth = Truth("likelihood");
  EXPECT_THAT(Scores(engine_, truth, Method::kPseudoLikelihood),
              IsNear(truth["scores"], 5e-4));
  EXPECT_THAT(Score(engine_, "MKT", {"MKTA"}), IsBadInput("pseudo-likelihood"));
}

TEST_P(TasksTest, PredictsContacts) {
  const Json truth = Truth("contacts");
  const Array contacts =
      Must(PredictContacts(engine_, truth["protein"].get<std::string>()));
  ASSERT_THAT(contacts.shape, ElementsAre(340, 340));
  EXPECT_THAT(Start(contacts.row(20), 340), IsNear(truth["row_20"], 2e-5));
  std::vector<double> sums(340);
  for (int i = 0; i < 340; ++i)
    sums[i] = absl::c_accumulate(contacts.row(i), 0.0);
  EXPECT_THAT(sums, IsNear(truth["row_sums"], 2e-4));
}

TEST(ContactsTest, EveryPrecisionOfTheFastBackendAgreesRoughly) {
  const Json truth = Truth("contacts");
  for (const Precision precision :
       {Precision::kFp16, Precision::kBf16, Precision::kInt8}) {
    Engine engine = Must(Engine::Load(kWeights, {.precision = precision}));
    const Array contacts =
        Must(PredictContacts(engine, truth["protein"].get<std::string>()));
    EXPECT_THAT(Start(contacts.row(20), 340), IsNear(truth["row_20"], 0.1))
        << Name(precision);
    // Most probabilities are below that tolerance.
    EXPECT_GT(Spearman(Start(contacts.row(20), 340),
                       truth["row_20"].get<std::vector<double>>()),
              0.8)
        << Name(precision);
  }
}

TEST(ContactsTest, DoNotDependOnTheBatch) {
  Engine engine = Must(Engine::Load(kWeights));
  const std::vector<Outputs> together = Must(
      engine.Run({Tokenize("M"), Tokenize("MKTAYIAKQR")}, {Output::kContacts}));
  EXPECT_LT(WorstError(together[1].at(Output::kContacts),
                       Must(PredictContacts(engine, "MKTAYIAKQR"))),
            1e-5);
}

TEST(ContactsTest, TheCpuKernelMatchesTheReferenceOnEveryIsaAndThreadCount) {
  TinyModel model;  // It has 2 layers of 3 heads.
  (model.tensors["esm.contact_head.regression.weight"] = Array({1, 6}))
      .values = {9, -7, 4, 11, -3, 6};
  (model.tensors["esm.contact_head.regression.bias"] = Array({1})).values = {
      -0.5};
  std::vector<TokenIds> sequences;
  for (const int length : {1, 2, 3, 4, 12, 13, 23, 24, 25, 47, 49, 130}) {
    TokenIds& ids = sequences.emplace_back();
    for (int i = 0; i < length; ++i) ids.push_back((i * i + length) % 31);
  }
  const auto contacts = [&](const EngineOptions& options) {
    return Must(Must(Engine::Load(model.Save(), options))
                    .Run(sequences, {Output::kContacts}));
  };
  const std::vector<Outputs> expected =
      contacts({.precision = Precision::kFp64, .backend = "reference"});
  for (const cpu::Isa& isa : cpu::AvailableIsas()) {
    const std::string name(isa.name);
    const std::vector<Outputs> actual = contacts({.threads = 1, .isa = name});
    for (size_t i = 0; i < sequences.size(); ++i) {
      EXPECT_LT(WorstError(actual[i].at(Output::kContacts),
                           expected[i].at(Output::kContacts)),
                1e-5)
          << name << " on " << sequences[i].size() << " tokens";
    }
    EXPECT_TRUE(contacts({.threads = 5, .isa = name, .batch_tokens = 1}) ==
                actual);
  }
  // Masks alone give NaN, which must not turn into a probability.
  sequences = {TokenIds(5, kMaskId)};
  EXPECT_TRUE(std::isnan(contacts({})[0].at(Output::kContacts).values[0]));
}

TEST(ScoreTest, RefusesASiteOutsideTheWildType) {
  const Engine engine = Must(Engine::Load(kWeights));
  const TokenIds protein = Tokenize("MKT");
  const ScoreOptions options;
  for (const int token : {-1, 0, 4, 900}) {
    const Variant variant = {.substitutions = {{token, 5}}};
    EXPECT_TRUE(absl::IsInvalidArgument(
        ScoreVariants(engine, protein, {variant}).status()));
  }
  EXPECT_TRUE(
      ScoreVariants(engine, protein, {{.substitutions = {{3, 5}}}}).ok());
  MaskedPasses passes(engine, options, 1);
  EXPECT_TRUE(absl::IsInvalidArgument(passes.Add(protein, 5, {})));
}

TEST(ScoreTest, MakesOnePassForEachDistinctSite) {
  Engine engine = Must(Engine::Load(kWeights));
  int64_t passes = 0;
  const auto count = [&](int64_t done, int64_t /*all*/) {
    passes = done;
    return absl::OkStatus();
  };
  const std::vector<double> scores = Must(Score(
      engine, "MKTAY", {"K12R", "A14G", "K12R:A14G", "K12W", "WT", "MRTAY"},
      {.offset = 11, .progress = count}));
  EXPECT_EQ(passes, 2);
  EXPECT_THAT(scores, ElementsAre(Not(0), Not(0), scores[0] + scores[1], Not(0),
                                  0, scores[0]));
}

TEST(EmbedTest, EachEndOfAWindowedProteinIsItsOwnWindows) {
  const TinyModel model;
  Engine engine = Must(Engine::Load(model.Save()));
  const std::string protein = Truth("score_long")["protein"];
  const auto rows = [&](std::string_view text, EmbedOptions::Long policy) {
    return Must(Embed(engine, text,
                      {.pool = Pool::kNone, .long_proteins = policy}))
        .vectors;
  };
  const Array blended = rows(protein, EmbedOptions::Long::kWindow);
  const Array head = rows(protein, EmbedOptions::Long::kTruncate);
  const Array tail = rows(protein.substr(278), EmbedOptions::Long::kWhole);
  ASSERT_EQ(blended.rows(), 1300);
  ASSERT_EQ(head.rows(), 1022);
  EXPECT_LT(WorstError(blended.Rows(0, 278), head.Rows(0, 278)), 1e-6);
  EXPECT_LT(WorstError(blended.Rows(1022, 278), tail.Rows(744, 278)), 1e-6);
  EXPECT_GT(WorstError(blended.Rows(600, 1), head.Rows(600, 1)), 1e-3);
}

TEST(WindowsTest, CoverEveryLengthAndStayInside) {
  for (const int size : {2, 3, 7, 62, 1022, 1024}) {
    for (int length = size; length < 6 * size; length += 1 + size / 200) {
      std::vector<int> starts = OverlappingWindows(length, size);
      absl::c_sort(starts);
      ASSERT_EQ(starts.front(), 0) << length << " by " << size;
      ASSERT_EQ(starts.back(), length - size) << length << " by " << size;
      for (size_t i = 1; i < starts.size(); ++i)
        ASSERT_LE(starts[i] - starts[i - 1], size) << length << " by " << size;
    }
  }
}

}  // namespace
}  // namespace esmark::internal
