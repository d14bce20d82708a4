// A test fixture that runs esmark from a shell, as users do.

#ifndef ESMARK_CLI_TESTING_H_
#define ESMARK_CLI_TESTING_H_

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "gtest/gtest.h"
#include "result/result_json.h"

namespace esmark::internal::cli {

class CliTest : public testing::Test {
 protected:
  // Runs a shell line in the test's temporary folder, offline and with an empty
  // hub cache, and returns its exit code. The line may use $M for the --model
  // flag of ESM-2 8M, $SIM for the --plugin flag of the simulated device, and
  // $FAULTY and $SICK for subjects.
  int Shell(const std::string& line) {
    const std::string script = absl::StrFormat(
        "ROOT=$PWD; PATH=$ROOT:$PATH; M=--model=$ROOT/../esm2_8m; "
        "export ESMARK_PLUGIN=$ROOT/engine/device/sim_plugin.so; "
        "SIM=--plugin=$ESMARK_PLUGIN; "
        "FAULTY=cmd:$ROOT/conformance/faults/faulty_subject; "
        "SICK=cmd:$ROOT/conformance/faults/sick_subject; cd '%s'; "
        "export HF_HUB_OFFLINE=1 HF_HUB_CACHE=$PWD/hub; { %s; } >stdout "
        "2>stderr",
        folder_.path().string(), line);
    const int status =
        std::system(script.c_str());  // NOLINT(bugprone-command-processor)
    return WEXITSTATUS(status);
  }

  // Returns a prefix for a shell line that limits its commands to `gibibytes`
  // of heap. AddressSanitizer reserves terabytes, so it gets no limit.
  static std::string CapMemory([[maybe_unused]] int gibibytes) {
#ifdef __SANITIZE_ADDRESS__
    return "";
#else
    return absl::StrCat("ulimit -d ", gibibytes << 20, "; ");
#endif
  }

  std::string Read(const std::string& name) {
    return Must(ReadFile(folder_.path() / name));
  }
  Result ResultIn(const std::string& folder) {
    return Must(ParseResult(Read(folder + "/result.json")));
  }
  bool Exists(const std::string& name) {
    return std::filesystem::exists(folder_.path() / name);
  }

  void Write(const std::string& name, std::string_view contents) {
    const std::filesystem::path path = folder_.path() / name;
    ASSERT_TRUE(CreateFolder(path.parent_path()).ok() &&
                WriteFileAtomically(path, contents).ok());
  }

  const TempFolder folder_ = Must(TempFolder::Create());
};

}  // namespace esmark::internal::cli

#endif  // ESMARK_CLI_TESTING_H_
