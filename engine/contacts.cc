#include "engine/contacts.h"

#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "engine/proteins/protein_model.h"

namespace esmark {

absl::StatusOr<Array> PredictContacts(const Engine& engine,
                                      std::string_view protein) {
  ABSL_RETURN_IF_ERROR(internal::CheckReadsProteins(engine.description()));
  ABSL_ASSIGN_OR_RETURN(const TokenIds ids, internal::ReadProtein(protein));
  ABSL_ASSIGN_OR_RETURN(std::vector<Outputs> outputs,
                        engine.Run({ids}, {Output::kContacts}));
  return std::move(outputs.front().at(Output::kContacts));
}

}  // namespace esmark
