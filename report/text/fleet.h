#ifndef ESMARK_REPORT_TEXT_FLEET_H_
#define ESMARK_REPORT_TEXT_FLEET_H_

#include <string>

#include "report/analysis/fleet.h"

namespace esmark::internal::report {

// Format a fleet survey for a terminal, as Markdown or as JSON. Only the nodes
// that stand out are named.
std::string RenderFleet(const Fleet& fleet);
std::string RenderFleetMarkdown(const Fleet& fleet);
std::string RenderFleetJson(const Fleet& fleet);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_FLEET_H_
