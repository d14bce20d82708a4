// The pictures of `score` and `contacts`, as pages that need no network.

#ifndef ESMARK_REPORT_PAGES_PROTEIN_PAGES_H_
#define ESMARK_REPORT_PAGES_PROTEIN_PAGES_H_

#include <string>

#include "engine/jobs/pictures.h"

namespace esmark {

std::string RenderHeatMap(const ScorePicture& picture);
std::string RenderContactMaps(const ContactPicture& picture);

}  // namespace esmark

#endif  // ESMARK_REPORT_PAGES_PROTEIN_PAGES_H_
