// A result as the templates take it.

#ifndef ESMARK_REPORT_TEXT_RESULT_VIEW_H_
#define ESMARK_REPORT_TEXT_RESULT_VIEW_H_

#include "base/text/json.h"
#include "result/result.h"

namespace esmark {

Json CaseView(const CaseRecord& record);

// The fields of result.json, with a CaseView() for each case.
Json ResultView(const Result& result);

}  // namespace esmark

#endif  // ESMARK_REPORT_TEXT_RESULT_VIEW_H_
