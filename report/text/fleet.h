#ifndef ESMARK_REPORT_TEXT_FLEET_H_
#define ESMARK_REPORT_TEXT_FLEET_H_

#include <string>

#include "report/analysis/fleet.h"

namespace esmark::report {

// Names only the nodes that stand out.
std::string RenderFleet(const Fleet& fleet);
std::string RenderFleetMarkdown(const Fleet& fleet);
std::string RenderFleetJson(const Fleet& fleet);

}  // namespace esmark::report

#endif  // ESMARK_REPORT_TEXT_FLEET_H_
