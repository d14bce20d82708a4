#ifndef ESMARK_QUALIFY_REQUEST_H_
#define ESMARK_QUALIFY_REQUEST_H_

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "conformance/protein_sample.h"
#include "report/analysis/change.h"
#include "result/number_format.h"
#include "subject/options.h"

namespace esmark::qualify {

// What `qualify`, `conform` or `bench` is asked to do.
struct RunRequest {
  std::string command;
  std::string level;                 // Empty for `bench`.
  std::vector<std::string> filters;  // These two are as in Settings.
  std::vector<std::string> exclusions;
  SubjectOptions options;
  std::vector<std::string> peers;  // Subjects to interleave with the first.
  std::vector<NumberFormat> peer_precisions;  // As in Settings.
  // Set for `bench --open`: the first subject's format, which needs no budget.
  NumberFormat open_format;
  bool search_tunings = false;  // Or else each subject's first is used.
  int rounds = 6;               // The fewest that give a 95% interval.
  std::string waivers;          // A file, or empty.

  std::shared_ptr<const conformance::ProteinSample> own_proteins;  // Or null.
  double latency_bound = kDefaultLatencyBound;
  double soak_seconds = 0;

  // What speed is judged against: stored results, or with `gate` the one peer.
  std::string baseline;
  bool gate = false;
  double gate_seconds = 45;  // For each workload.
  double threshold = report::kDefaultThreshold;
  bool strict = false;

  int unseen_accelerators = 0;  // As in Settings.

  // Set while other devices have runs of their own: waits until all are ready
  // to soak.
  std::function<void()> await_other_devices;
  // Called, perhaps more than once, when bad input can no longer end the run.
  std::function<void()> on_under_way = [] {};

  // The user's labels.
  std::string label;
  std::vector<std::string> peer_labels;  // None, one for all, or one for each.
  std::string commit;
  std::string testbed;

  // This program.
  std::filesystem::path esmark;
  std::string esmark_commit;
};

}  // namespace esmark::qualify

#endif  // ESMARK_QUALIFY_REQUEST_H_
