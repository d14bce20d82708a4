#include "report/text/result_view.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "report/text/phrases.h"
#include "result/result_json.h"

namespace esmark {

Json CaseView(const CaseRecord& record) {
  Json view = {{"id", record.id},
               {"subject", record.subject},
               {"status", Name(record.status)},
               {"reason", record.reason},
               {"seconds", absl::StrFormat("%.3f", record.seconds)},
               {"problem", record.failed() || record.missed()},
               {"checks", Json::array()}};
  for (const Check& check : record.checks) {
    view["checks"].push_back(absl::StrFormat(
        "%s: %.2g, limit %.2g", check.metric, check.value, check.limit));
  }
  if (const Check* check = TightestCheck(record)) {
    view["tightest"] = view["checks"][check - record.checks.data()];
    view["percent"] = std::lround(100 * std::min(ShareOfLimit(*check), 1.0));
  }
  return view;
}

Json ResultView(const Result& result) {
  Json view = Json::parse(SerializeResult(result));
  view["headline"] = DescribeVerdict(result);
  view["subject"] = DescribeSubject(result);
  view["selection"] = DescribeSelection(result.settings);
  view["counts"] = CountCases(result.cases);
  view["cases"] = Json::array();
  for (const CaseRecord& record : result.cases)
    view["cases"].push_back(CaseView(record));
  return view;
}

}  // namespace esmark
