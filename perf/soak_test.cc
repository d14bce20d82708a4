#include "perf/soak.h"

#include <string>
#include <vector>

#include "base/testing.h"
#include "conformance/cases/evidence.h"
#include "conformance/testing.h"
#include "engine/testing/tiny_model.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::perf {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class SoakTest : public testing::Test {
 protected:
  conformance::Evidence Collect(const std::string& ailment,
                                const std::string& number) {
    conformance::Session session(
        {.program = {"sick",
                     {"conformance/faults/sick_subject", ailment, number}},
         .model = model_},
        /*seed=*/1);
    return Must(soak_.collect(session));
  }

  // Replaces the measured times with `seconds`, since no test may depend on
  // real timing.
  std::vector<std::string> Failures(
      conformance::Evidence evidence,
      const std::vector<float>& seconds = std::vector(8, 1.0f)) {
    if (!seconds.empty()) evidence["request_seconds"].values = seconds;
    std::vector<std::string> metrics;
    for (const Check& check : soak_.judge(
             evidence, conformance::Criteria(conformance::RecordOf(model_),
                                             Precision::kFp32))) {
      if (!check.passed()) metrics.push_back(check.metric);
    }
    return metrics;
  }

  const TinyModel tiny_ = TinyModel(16, 1, 16, 1);
  const Model model_ = Must(OpenModel(tiny_.Save()));
  const conformance::Case soak_ = SoakCase(0.01);
};

TEST_F(SoakTest, OneFlippedBitFailsUnlessTheSubjectNeverRepeatsItsBits) {
  EXPECT_THAT(Failures(Collect("flip", "7")),
              ElementsAre("outputs_with_other_bits"));
  EXPECT_THAT(Failures(Collect("jitter", "0")), IsEmpty());
  EXPECT_THAT(Failures(Collect("jitter", "1")),
              ElementsAre("outputs_with_other_bits"));
}

TEST_F(SoakTest, ThroughputThatDecaysFailsAndASlowSpellDoesNot) {
  const conformance::Evidence sound = Collect("none", "0");
  EXPECT_THAT(Failures(sound, {1, 1, 1, 1.1, 1.2, 1.2, 1.3, 1.3}),
              ElementsAre("throughput_decay"));
  EXPECT_THAT(Failures(sound, {1, 1, 1, 2, 2, 2, 2, 1.05}), IsEmpty());
  for (const auto& [name, array] : sound) {
    // Without it, the subject is held to the stricter rule.
    if (name == "promised") continue;
    conformance::Evidence damaged = sound;
    damaged.erase(name);
    EXPECT_FALSE(Failures(damaged, name == "request_seconds"
                                       ? std::vector<float>()
                                       : std::vector(8, 1.0f))
                     .empty())
        << name;
  }
}

}  // namespace
}  // namespace esmark::internal::perf
