#ifndef ESMARK_SUBJECT_OPTIONS_H_
#define ESMARK_SUBJECT_OPTIONS_H_

#include <string>

#include "absl/status/status.h"
#include "engine/options.h"

namespace CLI {
class App;
}  // namespace CLI

namespace esmark {

// What to test, and how it should run.
struct SubjectOptions {
  std::string model = "esm2-8m";
  EngineOptions engine;

  // Empty for esmark's own engine; or an adapter's name, or "cmd:LINE".
  std::string subject;
  std::string python = "python3";

  // For each request, in seconds. Zero scales it to the work asked for.
  double timeout = 0;

  // Whether to take only the shape of `model`, and seed its weights.
  bool random_weights = false;
};

// The headings in --help of flags that most runs do not need.
inline constexpr char kHardwareFlags[] = "Hardware and libraries";
inline constexpr char kLoadingFlags[] = "Loading the model";

// The flags that the commands, the tests and the benchmarks share.
void AddEngineFlags(CLI::App& app, std::string& model, EngineOptions& options);
void AddHeadFlags(CLI::App& app, EngineOptions& options);
void AddSubjectFlags(CLI::App& app, SubjectOptions& options);

// Makes `options` decide this process's LibTorch, with which the suites judge,
// and which they pass on to esmark's own engine.
absl::Status SelectLibTorchOf(const SubjectOptions& options);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_OPTIONS_H_
