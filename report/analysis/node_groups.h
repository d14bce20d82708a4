// Groups the machines of a fleet that should agree with each other.

#ifndef ESMARK_REPORT_ANALYSIS_NODE_GROUPS_H_
#define ESMARK_REPORT_ANALYSIS_NODE_GROUPS_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::internal::report {

struct Node {
  const Result* result = nullptr;
  Labels configuration;  // Its hardware, settings and software.
};

struct NodeGroup {
  std::string name;
  Labels configuration;
  // Includes the nodes whose rare configuration is closest to this one.
  std::vector<Node> nodes;
};

// Groups the nodes of `results`. Nodes that have the same CPU model and ran the
// same job form a family. Within it, a configuration gets its own group if it
// is the most common, or if it has at least three hosts and at least a tenth of
// the family: that many are probably deliberate rather than faulty. Any other
// node joins the group whose configuration is closest.
std::vector<NodeGroup> GroupNodes(absl::Span<const Result> results);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_ANALYSIS_NODE_GROUPS_H_
