#include "conformance/registry.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "conformance/corpus.h"
#include "conformance/golden/sketch.h"
#include "conformance/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "result/verdict.h"

namespace esmark::internal::conformance {
namespace {

bool Passes(const Case& test, const Evidence& evidence,
            const Criteria& criteria) {
  CaseRecord record;
  RecordChecks(test.judge(evidence, criteria), record);
  return record.status == CaseStatus::kPass;
}

Launch OnSim(const std::vector<std::string>& command) {
  Launch launch = LaunchOn8m(command);
  launch.device = "sim:1";
  return launch;
}

TEST(RegistryTest, IdsAreUnique) {
  for (const Case& test : AllCases())
    EXPECT_EQ(FindCase(test.id), &test) << test.id;
}

TEST(RegistryTest, EveryCaseFailsEvidenceThatIsMissingMisshapenOrNan) {
  Session on_cpu(LaunchOn8m({kEsmark, "serve"}), /*seed=*/1);
  Session on_sim(OnSim({kEsmark, "serve", "--plugin", kSimPlugin}), /*seed=*/1);
  for (const Case& test : AllCases()) {
    const bool needs_device = test.needs == Capability::kFallbacks ||
                              test.needs == Capability::kSeveralDevices;
    Session& session = needs_device ? on_sim : on_cpu;
    if (!test.AppliesTo("esm2-8m")) {
      EXPECT_FALSE(Passes(test, {}, session.criteria())) << test.id;
      continue;
    }
    SCOPED_TRACE(test.id);
    Evidence sound;
    ASSERT_EQ(RunCase(test, session, sound).status, CaseStatus::kPass);
    for (const auto& [name, array] : sound) {
      Evidence damaged = sound;
      damaged[name].values.front() = NAN;
      EXPECT_FALSE(Passes(test, damaged, session.criteria())) << name;
      damaged[name] = Array({2, 1});
      EXPECT_FALSE(Passes(test, damaged, session.criteria())) << name;
      damaged.erase(name);
      EXPECT_FALSE(Passes(test, damaged, session.criteria())) << name;
    }
  }
}

TEST(RegistryTest, OneWrongElementOfAnyTokenFails) {
  Session session(LaunchOn8m({kEsmark, "serve"}), /*seed=*/1);
  const Case& test = *FindCase("length/{model}/1023");
  Evidence evidence;
  ASSERT_EQ(RunCase(test, session, evidence).status, CaseStatus::kPass);
  const std::vector<Outputs> outputs = Must(session.Run(
      GetProbe("length-1023").sequences, {Output::kHidden, Output::kLogits}));
  for (const auto& [output, array] : outputs.front()) {
    Array& sketch = evidence.at(absl::StrCat("length-1023/", Name(output)));
    const Array sound = sketch;
    for (int64_t token = 0; token < array.rows(); ++token, sketch = sound) {
      Array row = array.Rows(token, 1);
      row.values[token % row.columns()] += 0.002f;
      std::ranges::copy(Sketch(row).values, sketch.row(token).begin());
      ASSERT_FALSE(Passes(test, evidence, session.criteria()))
          << Name(output) << token;
    }
  }
}

// The faulty subject is our own engine, with sed editing its requests or its
// replies.
TEST(RegistryTest, TheRulesOfLoadingFailASubjectThatBreaksThem) {
  const std::string serve =
      absl::StrCat(kEsmark, " serve --plugin ", kSimPlugin);
  const auto edit_requests = [&](const char* script) {
    return absl::StrCat("sed -u '", script, "' | ", serve);
  };
  const auto edit_replies = [&](const char* script) {
    return absl::StrCat(serve, " | sed -u '", script, "'");
  };
  const std::map<std::string, std::string> subjects = {
      {"loading/missing-tensor",
       edit_requests(R"(s/"options":{}/"options":{"init_missing":"5"}/)")},
      {"loading/tied-aliases", edit_replies(R"(s/"tied"/"seeded"/g)")},
      {"loading/bad-files", edit_replies("s/HTML/something/")},
      {"map/one-read-each", edit_replies(R"(s/"tensor_reads":/&1/)")},
      {"map/refusals", edit_requests(R"(s/"device_map"/"ignored"/)")},
      {"map/split", edit_requests(R"(s/layer\.1/layer.10/)")},
      {"gating/refusals", edit_requests(R"(s/"model_parallel"/"ignored"/)")},
      {"family/t5",
       edit_requests(R"(s/"decoder_ids":\[\[0,/"decoder_ids":[[1,/)")},
  };
  for (const auto& [id, script] : subjects) {
    Session session(OnSim({"/bin/sh", "-c", script}), /*seed=*/1);
    const CaseRecord record = RunById(id, session);
    EXPECT_EQ(record.status, CaseStatus::kFail) << id;
    EXPECT_FALSE(record.checks.empty()) << id << ": " << record.reason;
  }
}

TEST(CorpusTest, AFewProteinsKeepTheMixOfLengths) {
  const auto mean_length = [](int count) {
    double residues = 0;
    for (const std::string& protein : MixedProteins(count))
      residues += static_cast<double>(protein.size());
    return residues / count;
  };
  EXPECT_NEAR(mean_length(6), mean_length(256), 15);
  EXPECT_NEAR(mean_length(32), mean_length(256), 5);
}

TEST(CorpusTest, AMutantAlwaysDiffersAndKeepsItsLength) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const std::string mutant = Mutate("MKT", random);
    EXPECT_NE(mutant, "MKT");
    EXPECT_THAT(mutant,
                testing::MatchesRegex(absl::StrCat("[", kResidues, "]{3}")));
  }
}

}  // namespace

}  // namespace esmark::internal::conformance
