// Reads and trims the log file that holds a child's standard error. A child may
// print without limit, and the end of its output matters most.

#ifndef ESMARK_BASE_PROCESS_LOG_H_
#define ESMARK_BASE_PROCESS_LOG_H_

#include <cstdint>
#include <filesystem>
#include <string>

namespace esmark::internal {

inline constexpr int64_t kKeptLogBytes = 4 << 20;

// Returns the last `bytes` bytes of `log`, or "" if it does not exist.
std::string ReadTail(const std::filesystem::path& log, int64_t bytes);

// Returns whether `log` has grown to several times kKeptLogBytes.
bool NeedsTrimming(const std::filesystem::path& log);

// Removes all but the last kKeptLogBytes. Nobody should be writing meanwhile.
void TrimLog(const std::filesystem::path& log);

}  // namespace esmark::internal

#endif  // ESMARK_BASE_PROCESS_LOG_H_
