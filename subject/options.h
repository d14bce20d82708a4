// The options that select a subject and a model, and their command-line flags.

#ifndef ESMARK_SUBJECT_OPTIONS_H_
#define ESMARK_SUBJECT_OPTIONS_H_

#include <string>

#include "absl/status/status.h"
#include "engine/options.h"

namespace CLI {
class App;
}  // namespace CLI

namespace esmark::internal {

// What to test, and how it should run.
struct SubjectOptions {
  std::string model = "esm2-8m";
  EngineOptions engine;

  // This is empty for esmark's own engine. Otherwise it is an adapter's name,
  // or "cmd:LINE" to run a command line.
  std::string subject;
  std::string python = "python3";

  // The timeout for each request, in seconds. Zero means that it scales with
  // the work requested.
  double timeout = 0;

  // Whether to use only the shape of `model`, with seeded random weights.
  bool random_weights = false;
};

// The --help headings for flags that most runs do not need.
inline constexpr char kHardwareFlags[] = "Hardware and libraries";
inline constexpr char kLoadingFlags[] = "Loading the model";

// These add the flags that the commands, the tests and the benchmarks share.
void AddEngineFlags(CLI::App& app, std::string& model, EngineOptions& options);
void AddHeadFlags(CLI::App& app, EngineOptions& options);
void AddSubjectFlags(CLI::App& app, SubjectOptions& options);

// Selects this process's LibTorch according to `options`. The suites compute
// their reference outputs with it, and pass it on to esmark's own engine.
absl::Status SelectLibTorchOf(const SubjectOptions& options);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_OPTIONS_H_
