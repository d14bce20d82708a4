// Reads the fields of the protocol's requests.

#ifndef ESMARK_SUBJECT_REQUESTS_H_
#define ESMARK_SUBJECT_REQUESTS_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/json.h"
#include "base/status.h"
#include "engine/options.h"
#include "engine/outputs.h"
#include "engine/text/tokenizer.h"

namespace esmark {

template <typename T>
absl::StatusOr<T> Required(const Json& request, const char* name) {
  if (!request.contains(name)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request has no \"", name, "\""));
  }
  return WithContext(name, FromJson<T>(request[name]));
}

template <typename T>
absl::StatusOr<T> Optional(const Json& request, const char* name,
                           const T& fallback) {
  return request.contains(name) ? Required<T>(request, name) : fallback;
}

absl::StatusOr<std::vector<TokenIds>> ReadSequences(const Json& request,
                                                    const char* name);
absl::Status ReadOptions(const Json& request, EngineOptions& options);
absl::StatusOr<std::vector<Output>> ReadWanted(const Json& request);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_REQUESTS_H_
