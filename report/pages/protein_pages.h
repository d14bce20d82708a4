// The pictures of `score` and `contacts`, as pages that need no network.

#ifndef ESMARK_REPORT_PAGES_PROTEIN_PAGES_H_
#define ESMARK_REPORT_PAGES_PROTEIN_PAGES_H_

#include <string>

#include "engine/jobs/pictures.h"

namespace esmark::internal::report {

std::string RenderHeatMap(const jobs::ScorePicture& picture);
std::string RenderContactMaps(const jobs::ContactPicture& picture);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_PAGES_PROTEIN_PAGES_H_
