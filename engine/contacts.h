// Which residues of a protein touch, as its attention maps tell.
//
//   ABSL_ASSIGN_OR_RETURN(Array contacts, PredictContacts(engine, protein));

#ifndef ESMARK_ENGINE_CONTACTS_H_
#define ESMARK_ENGINE_CONTACTS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "base/array.h"
#include "engine/engine.h"

namespace esmark {

// [residues, residues]: for each pair, the probability that they touch, within
// 8 Å. `protein` is read as by Embed(). A model without a contact head is
// InvalidArgument.
absl::StatusOr<Array> PredictContacts(const Engine& engine,
                                      std::string_view protein);

}  // namespace esmark

#endif  // ESMARK_ENGINE_CONTACTS_H_
