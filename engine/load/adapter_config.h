// PEFT's adapter_config.json.

#ifndef ESMARK_ENGINE_LOAD_ADAPTER_CONFIG_H_
#define ESMARK_ENGINE_LOAD_ADAPTER_CONFIG_H_

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "re2/re2.h"

namespace esmark::internal {

struct AdapterConfig {
  // Parses the text of the file. Returns InvalidArgument, naming the field, if
  // it uses a feature that esmark cannot merge.
  static absl::StatusOr<AdapterConfig> Parse(std::string_view text);

  // Returns the scale of the low-rank update for `module`, whose LoRA matrices
  // have this `rank`.
  double Scale(const std::string& module, int rank) const;

  std::string base_model;  // A hub id or a path. It may be empty.
  std::string revision;    // The base model's, on the hub. It may be empty.
  std::string task;        // Such as "SEQ_CLS". It may be empty.
  double alpha = 0;
  // Overrides of `alpha`. The first pattern that matches a module's name wins.
  std::vector<std::pair<std::unique_ptr<RE2>, double>> alpha_patterns;
  bool rank_stabilized = false;  // rsLoRA.
  bool dora = false;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_LOAD_ADAPTER_CONFIG_H_
