#include "base/process/log.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <system_error>

namespace esmark::internal {

std::string ReadTail(const std::filesystem::path& log, int64_t bytes) {
  std::ifstream file(log, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, std::streamoff{file.tellg()} - bytes));
  return {std::istreambuf_iterator<char>(file), {}};
}

bool NeedsTrimming(const std::filesystem::path& log) {
  std::error_code error;
  return std::filesystem::file_size(log, error) > 4 * kKeptLogBytes && !error;
}

// The file is rewritten in place, because the child keeps it open.
void TrimLog(const std::filesystem::path& log) {
  const std::string tail = ReadTail(log, kKeptLogBytes);
  std::ofstream(log, std::ios::binary) << tail;
}

}  // namespace esmark::internal
