#include "conformance/oracle.h"

#include <vector>

#include "absl/types/span.h"
#include "conformance/session.h"
#include "conformance/testing.h"
#include "gtest/gtest.h"

namespace esmark::internal::conformance {
namespace {

TEST(OracleTest, ADisagreementIsSettledInFp64) {
  const std::vector<TokenIds> sequences = {Tokenize("MKTAYIAKQR")};
  Engine exact = Must(Engine::Load(
      kWeights8m, {.precision = Precision::kFp64, .backend = "reference"}));
  const std::vector<Outputs> truth =
      Must(exact.Run(sequences, {Output::kHidden}));
  Session session(LaunchOn8m({}), /*seed=*/1);
  const auto arbitrate = [&](bool agrees) {
    return Must(session.oracle().RunInFp64UnlessAgreed(
        sequences, {Output::kHidden},
        [=](absl::Span<const Outputs>) { return agrees; }));
  };
  EXPECT_FALSE(arbitrate(true) == truth);
  EXPECT_TRUE(arbitrate(false) == truth);
}

}  // namespace
}  // namespace esmark::internal::conformance
