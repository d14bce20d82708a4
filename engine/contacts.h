// Predicts which residues of a protein are in contact, from the model's
// attention maps.
//
// Example:
//
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("esm2-650m"));
//   ABSL_ASSIGN_OR_RETURN(Array contacts,
//                         PredictContacts(engine, "MKTAYIAKQR"));
//   float probability = contacts.row(0)[7];  // Residues 1 and 8.
//
// Thread safety: several threads may call PredictContacts() on one Engine at
// once.

#ifndef ESMARK_ENGINE_CONTACTS_H_
#define ESMARK_ENGINE_CONTACTS_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "base/array.h"
#include "engine/engine.h"

namespace esmark {

// Returns an array of shape [residues, residues] with the probability that each
// pair of residues is within 8 Å. `protein` is parsed as Embed() parses it.
//
// Returns InvalidArgument if `protein` is invalid, or if the model has no
// contact head or does not use ESM's vocabulary. Other errors are those of
// Engine::Run().
absl::StatusOr<Array> PredictContacts(const Engine& engine,
                                      std::string_view protein);

}  // namespace esmark

#endif  // ESMARK_ENGINE_CONTACTS_H_
