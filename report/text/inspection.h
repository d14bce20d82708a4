#ifndef ESMARK_REPORT_TEXT_INSPECTION_H_
#define ESMARK_REPORT_TEXT_INSPECTION_H_

#include <string>

#include "engine/engine.h"

namespace esmark::internal::report {

// Returns the output of `esmark inspect`: a line for each tensor of `engine`'s
// model, and then the totals.
std::string RenderInspection(const Engine& engine);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_INSPECTION_H_
