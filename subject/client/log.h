#ifndef ESMARK_SUBJECT_CLIENT_LOG_H_
#define ESMARK_SUBJECT_CLIENT_LOG_H_

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace esmark {

// Returns the last `bytes` of a subject's log, or nothing if it has none. A
// subject may print without end, and its last words matter most.
inline std::string ReadTail(const std::filesystem::path& log,
                            std::streamoff bytes) {
  std::ifstream file(log, std::ios::binary | std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, std::streamoff{file.tellg()} - bytes));
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace esmark

#endif  // ESMARK_SUBJECT_CLIENT_LOG_H_
