// Runs each command that starts threads, for --config=tsan. A data race in any
// process ends that process, and so changes the exit code.

#include <string>

#include "cli/testing.h"
#include "engine/testing/tiny_model.h"
#include "gtest/gtest.h"

namespace esmark::internal::cli {
namespace {

class RaceTest : public CliTest,
                 public testing::WithParamInterface<const char*> {};

TEST_P(RaceTest, Passes) {
  const TinyModel model(16, 1, 16, 1);
  Write("in.fasta", ">a\n" + std::string(900, 'A') + "\n>b\nMKTAYIAKQR\n");
  EXPECT_EQ(
      Shell(std::string("esmark ") + GetParam() + " --model " + model.Save()),
      0)
      << Read("stdout") << Read("stderr");
}

INSTANTIATE_TEST_SUITE_P(
    , RaceTest,
    testing::Values("embed in.fasta --threads 4 -o out.h5",
                    "score in.fasta --id b --threads 4 -o out.csv",
                    "conform $SIM --device all --filter 'mask/*'",
                    "bench --filter 'scaling/*/engines/*' --rounds 1",
                    "bench --filter 'contention/*' --rounds 1"));

}  // namespace
}  // namespace esmark::internal::cli
