#ifndef ESMARK_REPORT_TEXT_FLEET_H_
#define ESMARK_REPORT_TEXT_FLEET_H_

#include <string>

#include "report/analysis/fleet.h"

namespace esmark {

// Names only the nodes that stand out.
std::string RenderFleet(const Fleet& fleet);
std::string RenderFleetMarkdown(const Fleet& fleet);
std::string RenderFleetJson(const Fleet& fleet);

}  // namespace esmark

#endif  // ESMARK_REPORT_TEXT_FLEET_H_
