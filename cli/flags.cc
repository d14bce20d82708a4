#include "cli/flags.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"

namespace esmark::internal::cli {

CLI::Option* AddRepeatable(CLI::App& app, const std::string& name,
                           std::vector<std::string>& values,
                           const std::string& description) {
  return app.add_option(name, values, description)
      ->take_all()
      ->allow_extra_args(false);
}

CLI::Option* AddDuration(CLI::App& app, const std::string& name,
                         double& seconds, const std::string& description) {
  const auto parse = [&seconds, name](const std::string& text) {
    absl::Duration duration;
    if (!absl::SimpleAtod(text, &seconds)) {
      seconds = absl::ParseDuration(absl::AsciiStrToLower(text), &duration)
                    ? absl::ToDoubleSeconds(duration)
                    : 0;
    }
    if (!(seconds > 0 && absl::Seconds(seconds) <= absl::Hours(720)))
      throw CLI::ValidationError(
          name,
          text + " is not a duration such as 90s, 10m or 2h, of up to 720h");
  };
  return app.add_option_function<std::string>(name, parse, description)
      ->type_name("DURATION");
}

CLI::Option* AddThreshold(CLI::App& app, double& share) {
  const auto parse = [&share](const std::string& text) {
    double percent = 0;
    if (!absl::SimpleAtod(absl::StripSuffix(text, "%"), &percent) ||
        !(percent > 0 && percent <= 1000)) {
      throw CLI::ValidationError("--threshold",
                                 text + " is not a percentage such as 5%");
    }
    if (percent < 1 && !text.ends_with('%')) {
      throw CLI::ValidationError(
          "--threshold", absl::StrFormat("%s is ambiguous: write %g%% or %g%%",
                                         text, 100 * percent, percent));
    }
    share = percent / 100;
  };
  return app
      .add_option_function<std::string>(
          "--threshold", parse,
          "The least change of speed that counts. Default: 5%")
      ->type_name("PERCENT");
}

CLI::Option* AddStrict(CLI::App& app, bool& strict) {
  return app.add_flag("--strict", strict,
                      "Exit with 3 if a comparison is inconclusive");
}

}  // namespace esmark::internal::cli
