// Compatibility with results from earlier releases, which lack some of the
// current fields.

#ifndef ESMARK_RESULT_EARLIER_RELEASES_H_
#define ESMARK_RESULT_EARLIER_RELEASES_H_

#include <string_view>

#include "base/text/json.h"
#include "result/benchmark.h"

namespace esmark::internal {

// Fills in the list fields of a result's "settings" from the single-valued
// fields that earlier releases wrote, such as "filters" from "filter".
void UpgradeSettings(Json& settings);

// Adds the single-valued fields to "settings", for programs that still read
// them. This is the reverse of UpgradeSettings().
void AddEarlierSettings(Json& settings);

// Returns a benchmark's place in a sweep, derived from its id, or an empty
// point if it is in none. Results before edition 4 have no "sweep" field.
SweepPoint SweepPointFromId(std::string_view id);

}  // namespace esmark::internal

#endif  // ESMARK_RESULT_EARLIER_RELEASES_H_
