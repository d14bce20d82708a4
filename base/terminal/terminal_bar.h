#ifndef ESMARK_BASE_TERMINAL_TERMINAL_BAR_H_
#define ESMARK_BASE_TERMINAL_TERMINAL_BAR_H_

#include <memory>
#include <string_view>

namespace indicators {
class ProgressBar;
}  // namespace indicators

namespace esmark::internal {

// A progress bar on standard error, which is erased at the end of its scope.
class TerminalBar {
 public:
  // Returns null if standard error is not a terminal.
  static std::unique_ptr<TerminalBar> Open(std::string_view title);

  ~TerminalBar();

  // Redraws the bar. `share` is the fraction done, from 0 to 1.
  void Show(double share, std::string_view remark);

 private:
  explicit TerminalBar(std::string_view title);

  const std::unique_ptr<indicators::ProgressBar> bar_;
};

}  // namespace esmark::internal

#endif  // ESMARK_BASE_TERMINAL_TERMINAL_BAR_H_
