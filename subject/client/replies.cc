#include "subject/client/replies.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "base/text/json_integers.h"
#include "subject/protocol/fields.h"

namespace esmark::internal {
namespace {

constexpr size_t kMaxTunings = 8;

std::string Text(const Json& value) {
  return TextOf(value).substr(0, kMaxReplyTextBytes);
}

// Returns an optional field, or `empty` if it is absent or of another type.
// Optional fields are only informational, so a malformed one is not an error.
Json Field(const Json& reply, const char* name, const Json& empty) {
  return reply.contains(name) && reply[name].type() == empty.type()
             ? reply[name]
             : empty;
}

Labels ToLabels(const Json& object) {
  Labels labels;
  for (const auto& [name, value] : object.items()) labels[name] = Text(value);
  return labels;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inspection::Tensor, name, origin, device)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inspection, devices, tensor_reads, unused,
                                   tensors)

absl::Status BadAnswer(std::string_view what) {
  return absl::DataLossError(absl::StrCat("the subject ", what));
}

absl::StatusOr<Json> ParseReply(std::string_view line, int id) {
  Json reply = ParseJson(line).value_or(Json());
  if (!reply.is_object() || !reply.value("ok", Json()).is_boolean()) {
    return BadAnswer(
        absl::StrCat("printed \"", absl::CHexEscape(line.substr(0, 80)),
                     "\" instead of a reply; logs belong on standard error"));
  }
  if (reply.value("id", Json()) != id)
    return BadAnswer("did not echo the request's id");
  return reply;
}

absl::Status CheckAccepted(const Json& reply, bool loading) {
  if (reply["ok"]) return absl::OkStatus();
  const std::string error = Text(reply.value("error", Json("no reason given")));
  if (Field(reply, "unsupported", false))
    return absl::UnimplementedError(error);
  if (loading && Field(reply, "bad_input", false))
    return absl::InvalidArgumentError(error);
  return absl::UnknownError("the subject failed: " + error);
}

absl::StatusOr<SubjectInfo> ReadSubjectInfo(const Json& reply) {
  if (reply.value("protocol", Json()) != 1)
    return BadAnswer("did not answer with \"protocol\": 1");
  if (!reply.value("supports", Json::array()).is_array())
    return BadAnswer("did not give \"supports\" as a list");
  SubjectInfo said = {
      .record = {.name = Text(Field(reply, "name", "")),
                 .version = Text(Field(reply, "version", "")),
                 .device_name = Text(Field(reply, "device_name", "")),
                 .software = ToLabels(Field(reply, "software", Json::object())),
                 .notes = ToLabels(Field(reply, "notes", Json::object()))}};
  for (const Json& feature : Field(reply, "supports", Json::array()))
    said.record.supports.push_back(Text(feature));
  for (const Json& tuning : Field(reply, "tunings", Json::array())) {
    if (tuning.is_object() && said.tunings.size() < kMaxTunings)
      said.tunings.push_back(ToLabels(tuning));
  }
  return said;
}

absl::StatusOr<std::vector<TokenIds>> ReadIds(const Json& reply, size_t texts) {
  absl::StatusOr<std::vector<TokenIds>> ids = ReadSequences(reply, "ids");
  if (ids.ok() && ids->size() == texts) return ids;
  return BadAnswer("did not give a list of ids for each text");
}

absl::StatusOr<Inspection> ReadInspection(const Json& reply) {
  absl::StatusOr<Inspection> inspection = FromJsonOfIntegers<Inspection>(reply);
  if (inspection.ok()) return inspection;
  return BadAnswer(
      absl::StrCat("gave a bad inspection: ", inspection.status().message()));
}

absl::StatusOr<CpuFallbacks> ReadFallbacks(const Json& reply) {
  absl::StatusOr<CpuFallbacks> fallbacks =
      FromJson<CpuFallbacks>(reply.value("fallbacks", Json()));
  if (fallbacks.ok()) return fallbacks;
  return BadAnswer("did not give \"fallbacks\" as an object of lists of names");
}

std::map<std::string, double> ReadStageSeconds(const Json& reply) {
  using Seconds = std::map<std::string, double>;
  return FromJson<Seconds>(Field(reply, "seconds", Json::object()))
      .value_or(Seconds());
}

double ReadSkippedOperations(const Json& reply) {
  const Json count = reply.value("skipped_operations", Json());
  // A negative count would raise the subject's share of the ceiling.
  return count.is_number() ? std::max(count.get<double>(), 0.0) : 0;
}

std::optional<double> ReadPeakDeviceBytes(const Json& reply) {
  const Json bytes = reply.value("peak_device_bytes", Json());
  return bytes.is_number() ? std::optional(bytes.get<double>()) : std::nullopt;
}

}  // namespace esmark::internal
