// Helpers for tests that run real subjects. The test's `data` must have the 8M
// weights and, as needed, //:esmark and //conformance/faults:faulty_subject.

#ifndef ESMARK_CONFORMANCE_TESTING_H_
#define ESMARK_CONFORMANCE_TESTING_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "base/testing.h"
#include "conformance/registry.h"

namespace esmark::internal::conformance {

inline constexpr char kWeights8m[] = "../esm2_8m";
inline constexpr char kEsmark[] = "./esmark";
inline constexpr char kSimPlugin[] = "engine/device/sim_plugin.so";
inline constexpr char kFaultySubject[] = "conformance/faults/faulty_subject";

inline Launch LaunchOn8m(std::vector<std::string> command,
                         Precision precision = Precision::kFp32) {
  static const absl::NoDestructor model(Must(OpenModel(kWeights8m)));
  return {.program = {"subject", std::move(command)},
          .model = *model,
          .precision = precision,
          .threads = 2};
}

// Runs the case with `id`, which must still contain its "{model}" placeholder.
inline CaseRecord RunById(std::string_view id, Session& session,
                          Evidence* evidence = nullptr) {
  Evidence dropped;
  return RunCase(*FindCase(id), session,
                 evidence != nullptr ? *evidence : dropped);
}

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_TESTING_H_
