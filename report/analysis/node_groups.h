// Which machines of a fleet should agree with each other.

#ifndef ESMARK_REPORT_ANALYSIS_NODE_GROUPS_H_
#define ESMARK_REPORT_ANALYSIS_NODE_GROUPS_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "result/result.h"

namespace esmark::report {

struct Node {
  const Result* result = nullptr;
  Labels configuration;  // Its hardware, settings and software.
};

struct NodeGroup {
  std::string name;
  Labels configuration;
  // With those of a rare configuration that is nearest to this one.
  std::vector<Node> nodes;
};

// Nodes with one kind of CPU and one job are a family. A configuration in it is
// a group of its own if no other is more common, or if it has three nodes and a
// tenth of the family: that many are a purchase, and not a fault.
std::vector<NodeGroup> GroupNodes(absl::Span<const Result> results);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_ANALYSIS_NODE_GROUPS_H_
