// Results that were stored before some of the present fields existed.

#ifndef ESMARK_RESULT_EARLIER_RELEASES_H_
#define ESMARK_RESULT_EARLIER_RELEASES_H_

#include <string_view>

#include "base/text/json.h"
#include "result/benchmark.h"

namespace esmark {

// Fills in the fields of a result's "settings" that replaced earlier ones.
void UpgradeSettings(Json& settings);

// The reverse: adds the earlier fields, for the programs that read them.
void AddEarlierSettings(Json& settings);

// Before edition 4, only the id of a benchmark told its place in a sweep.
SweepPoint SweepPointFromId(std::string_view id);

}  // namespace esmark

#endif  // ESMARK_RESULT_EARLIER_RELEASES_H_
