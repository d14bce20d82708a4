#ifndef ESMARK_SUBJECT_CLIENT_REPLIES_H_
#define ESMARK_SUBJECT_CLIENT_REPLIES_H_

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/text/json.h"
#include "engine/device/fallbacks.h"
#include "engine/text/tokenizer.h"
#include "result/result.h"

namespace esmark::internal {

// These functions parse a subject's replies, and trust nothing in them. They
// return DataLoss for a reply that breaks the protocol.

inline constexpr size_t kMaxReplyTextBytes = 500;

// Returns a DataLoss error whose message is "the subject " followed by `what`,
// such as "wrote no tensor y".
absl::Status BadAnswer(std::string_view what);

// Returns the reply to request `id`, which may be a refusal.
absl::StatusOr<Json> ParseReply(std::string_view line, int id);

// Returns OK unless `reply` is a refusal. The error is Unimplemented if the
// request is unsupported, InvalidArgument if `loading` is true and the subject
// rejects its input, and Unknown for any other refusal.
absl::Status CheckAccepted(const Json& reply, bool loading);

// What a subject says of itself once it has loaded.
struct SubjectInfo {
  SubjectRecord record;  // Without its label.
  std::vector<Labels> tunings;
};
absl::StatusOr<SubjectInfo> ReadSubjectInfo(const Json& reply);

absl::StatusOr<std::vector<TokenIds>> ReadIds(const Json& reply, size_t texts);

// A subject's report of where each tensor came from and which device holds it.
struct Inspection {
  struct Tensor {
    std::string name;
    std::string origin;
    std::string device;
  };
  std::vector<std::string> devices;
  size_t tensor_reads = 0;
  std::vector<std::string> unused;
  std::vector<Tensor> tensors;
};
absl::StatusOr<Inspection> ReadInspection(const Json& reply);

absl::StatusOr<CpuFallbacks> ReadFallbacks(const Json& reply);

// These read optional, informational fields, and treat a malformed field as
// absent.
std::map<std::string, double> ReadStageSeconds(const Json& reply);
std::optional<double> ReadPeakDeviceBytes(const Json& reply);
double ReadSkippedOperations(const Json& reply);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_CLIENT_REPLIES_H_
