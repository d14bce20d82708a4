// Embeds a protein, scores its variants and predicts its contacts.
//
//   ./bazelw run //examples/library:tasks -- esm2-650m

#include <iostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_format.h"
#include "engine/contacts.h"
#include "engine/embed.h"
#include "engine/engine.h"
#include "engine/score.h"

namespace {

// TEM-1 beta-lactamase, UniProt P62593.
constexpr char kProtein[] =
    "MSIQHFRVALIPFFAAFCLPVFAHPETLVKVKDAEDQLGARVGYIELDLNSGKILESFRPEERFPMMSTFKV"
    "LLCGAVLSRVDAGQEQLGRRIHYSQNDLVEYSPVTEKHLTDGMTVRELCSAAITMSDNTAANLLLTTIGGPK"
    "ELTAFLHNMGDHVTRLDRWEPELNEAIPNDERDTTMPAAMATTLRKLLTGELLTLASRQQLIDWMEADKVAG"
    "PLLRSALPAGWFIADKSGAGERGSRGIIAALGPDGKPSRIVVIYTTGSQATMDERNRQIAEIGASLIKHW";

absl::Status Run(const std::string& model) {
  ABSL_ASSIGN_OR_RETURN(esmark::Engine engine, esmark::Engine::Load(model));

  ABSL_ASSIGN_OR_RETURN(const esmark::Embedding embedding,
                        esmark::Embed(engine, kProtein));
  absl::PrintF("Its vector has %d values\n", embedding.vectors.values.size());

  ABSL_ASSIGN_OR_RETURN(const std::vector<double> scores,
                        esmark::Score(engine, kProtein, {"H24C", "H24E"}));
  absl::PrintF("H24C scores %.3f, and H24E scores %.3f\n", scores[0],
               scores[1]);

  ABSL_ASSIGN_OR_RETURN(const esmark::Array contacts,
                        esmark::PredictContacts(engine, kProtein));
  absl::PrintF("Residues 75 and 121 touch with probability %.2f\n",
               contacts.row(74)[120]);
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  const absl::Status status = Run(argc > 1 ? argv[1] : "esm2-8m");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
