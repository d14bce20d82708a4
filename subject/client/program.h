// Turns the value of --subject into a command line that starts the subject.

#ifndef ESMARK_SUBJECT_CLIENT_PROGRAM_H_
#define ESMARK_SUBJECT_CLIENT_PROGRAM_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "base/files/file.h"
#include "subject/options.h"

namespace esmark::internal {

// How to start a subject.
struct Program {
  std::string label;  // Its name in the records.
  std::vector<std::string> command;
  std::vector<std::string> variables;       // Added to its environment.
  std::shared_ptr<const TempFolder> files;  // Kept for as long as it may run.
};

// Returns the program that `subject` names, in the syntax of
// SubjectOptions::subject. `esmark` is the path of the binary that serves our
// own engine. Returns InvalidArgument for an unknown subject or instruction
// set.
absl::StatusOr<Program> FindProgram(std::string_view subject,
                                    const SubjectOptions& options,
                                    const std::filesystem::path& esmark);

inline bool IsOurEngine(std::string_view subject) {
  return subject.empty() || subject == "esmark";
}

// Returns the program that runs the subcommand `name` of `esmark`, such as
// "serve", with the backend, instruction set, LibTorch and plug-in of
// `options`.
Program OwnCommand(const std::string& name, const SubjectOptions& options,
                   const std::filesystem::path& esmark);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_CLIENT_PROGRAM_H_
