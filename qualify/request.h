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

namespace esmark::internal::qualify {

// What `qualify`, `conform` or `bench` is asked to do.
struct RunRequest {
  std::string command;
  std::string level;                 // Empty for `bench`.
  std::vector<std::string> filters;  // Globs; see Settings::filters.
  std::vector<std::string> exclusions;
  SubjectOptions options;
  std::vector<std::string> peers;  // Subjects to interleave with the first.
  std::vector<NumberFormat> peer_precisions;  // See Settings.
  // The first subject's number format in `bench --open`, where a format needs
  // no budget. Empty otherwise.
  NumberFormat open_format;
  // If false, each subject uses the first settings that it offers.
  bool search_tunings = false;
  int rounds = 6;       // The fewest that give a 95% interval.
  std::string waivers;  // A file, or empty.

  std::shared_ptr<const conformance::ProteinSample> own_proteins;  // Or null.
  double latency_bound = kDefaultLatencyBound;
  double soak_seconds = 0;

  // Speed is judged against the stored results at `baseline`, or, if `gate` is
  // set, against the single peer.
  std::string baseline;
  bool gate = false;
  double gate_seconds = 45;  // For each workload.
  double threshold = report::kDefaultThreshold;
  bool strict = false;

  int unseen_accelerators = 0;  // See Settings.

  // Blocks until all devices are ready to soak. It is set only when several
  // devices are run at once.
  std::function<void()> await_other_devices;
  // Called, perhaps more than once, when the run can no longer be rejected for
  // bad input.
  std::function<void()> on_under_way = [] {};

  // The user's labels.
  std::string label;
  std::vector<std::string> peer_labels;  // None, one for all, or one for each.
  std::string commit;
  std::string testbed;

  // The path and the commit of this program.
  std::filesystem::path esmark;
  std::string esmark_commit;
};

}  // namespace esmark::internal::qualify

#endif  // ESMARK_QUALIFY_REQUEST_H_
