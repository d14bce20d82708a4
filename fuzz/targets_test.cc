#include "fuzz/targets.h"

#include <filesystem>
#include <iostream>
#include <string>

#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "gtest/gtest.h"

namespace esmark::internal {
namespace {

// The corpus has the fuzzer's seeds, and an input for each fault that it found.
TEST(FuzzTargetsTest, SurviveTheCorpusAndItsTruncations) {
  for (const auto& [name, target] : FuzzTargets()) {
    int inputs = 0;
    for (const auto& file : std::filesystem::directory_iterator(
             absl::StrCat("fuzz/corpus/", name))) {
      std::cerr << file.path() << "\n";  // A failure ends the process.
      for (std::string bytes = Must(ReadFile(file)); !bytes.empty();
           bytes.resize(bytes.size() * 15 / 16))
        target(bytes);
      ++inputs;
    }
    EXPECT_GT(inputs, 0) << name;
  }
}

}  // namespace
}  // namespace esmark::internal
