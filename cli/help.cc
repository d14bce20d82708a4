#include "cli/help.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text/printable.h"
#include "subject/options.h"

namespace esmark::internal::cli {
namespace {

// CLI11 puts flags that have no group into this one.
constexpr char kUngrouped[] = "OPTIONS";

class HelpFormatter final : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string_view exit_codes)
      : exit_codes_(exit_codes) {
    label("OPTIONS", "FLAGS");
    label("POSITIONALS", "Arguments");
    label("SUBCOMMAND", "COMMAND");
    long_option_alignment_ratio(0.2f);
  }

  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    std::string help = absl::StrCat(
        app->get_description(),
        ".\n\nUsage: ", absl::StripAsciiWhitespace(make_usage(app, name)), "\n",
        make_positionals(app), make_subcommands(app, mode));
    std::vector<std::string> groups = app->get_groups();
    std::ranges::stable_partition(groups, [](const std::string& group) {
      return group != kHardwareFlags && group != kLoadingFlags;
    });
    for (const std::string& group : groups) {
      const auto is_member = [&](const CLI::Option* option) {
        return option->nonpositional() && option->get_group() == group;
      };
      help += make_group(group == kUngrouped ? "Common flags" : group,
                         /*is_positional=*/false, app->get_options(is_member));
    }
    // The footer is not wrapped, so that its example can be pasted.
    return absl::StrCat(help, "\nExit codes:\n", exit_codes_, "\n",
                        app->get_footer(), "\n");
  }

  // Returns the placeholder for a flag's value: its choices, or a word.
  std::string make_option_opts(const CLI::Option* option) const override {
    if (option->get_positional() || option->get_items_expected_max() == 0)
      return "";
    // CLI11's type names look like "INT:INT in [1 - 9]" or "TEXT:{a,b}".
    const std::string type = option->get_type_name();
    if (const size_t open = type.find('{'); open != type.npos)
      return " " + absl::StrReplaceAll(type.substr(open),
                                       {{"{", ""}, {"}", ""}, {",", "|"}});
    const std::string word = type.substr(0, type.find(':'));
    if (word == "INT") return " N";
    return " " + (word == "TEXT"
                      ? absl::AsciiStrToUpper(option->get_lnames().front())
                      : word);
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    std::string text = option->get_description();
    for (const CLI::Option* needed : option->get_needs())
      absl::StrAppend(&text, ". Needs ", needed->get_name());
    return option->get_required() && option->nonpositional()
               ? text + ". Required"
               : text;
  }

 private:
  const std::string exit_codes_;
};

// Returns Levenshtein's distance.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(
          row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

// Returns the one of `names` that `typed` was probably meant to be, or nothing.
std::string ClosestName(std::string_view typed,
                        const std::vector<std::string>& names) {
  const std::string lower = absl::AsciiStrToLower(typed);
  std::string closest;
  size_t least = 3;  // Two edits allow for swapped letters.
  for (const std::string& name : names) {
    // A prefix also matches, as in "benchmark" for "bench" or "--thread" for
    // "--threads".
    const bool shares_start = lower.size() > 3 && (lower.starts_with(name) ||
                                                   name.starts_with(lower));
    const size_t distance =
        std::min(EditDistance(lower, name), shares_start ? size_t{2} : least);
    if (distance >= least) continue;
    least = distance;
    closest = name;
  }
  return closest;
}

std::vector<std::string> FlagsOf(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  return names;
}

// Leaves out the hidden commands, which have no group.
std::vector<std::string> CommandsOf(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (!command->get_group().empty()) names.push_back(command->get_name());
  }
  return names;
}

}  // namespace

std::shared_ptr<CLI::FormatterBase> NewHelpFormatter(
    std::string_view exit_codes) {
  return std::make_shared<HelpFormatter>(exit_codes);
}

std::string DescribeUsageError(const CLI::App* app, const CLI::Error& error) {
  const std::vector<CLI::App*> commands = app->get_subcommands();
  const CLI::App& command = commands.empty() ? *app : *commands.front();
  std::string message = error.what();
  if (const std::vector<std::string> extras = command.remaining();
      !extras.empty()) {
    const std::string typed =
        extras.front().substr(0, extras.front().find('='));
    const bool is_flag = typed.starts_with('-');
    if (is_flag || commands.empty()) {
      const std::string closest =
          ClosestName(typed, is_flag ? FlagsOf(command) : CommandsOf(command));
      message = absl::StrCat(
          "there is no ", is_flag ? "flag " : "command ", typed, ".",
          closest.empty() ? "" : " Did you mean " + closest + "?");
    }
  }
  return absl::StrCat("esmark: ", Printable(message), "\nSee esmark ",
                      commands.empty() ? "" : command.get_name() + " ",
                      "--help.\n");
}

}  // namespace esmark::internal::cli
