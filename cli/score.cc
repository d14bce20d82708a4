#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "cli/job_flags.h"
#include "engine/jobs/scoring/score_job.h"
#include "report/pages/protein_pages.h"
#include "subject/options.h"

namespace esmark::internal::cli {

Action DefineScore(CLI::App& app) {
  app.description("Predicts the effect of a protein's variants");
  app.footer(
      "Example: esmark score wild_type.fasta --variants assay.csv --measured "
      "DMS_score -o scored.csv");
  auto job = std::make_shared<jobs::ScoreJob>();
  AddJobFlags(app, *job,
              "A .csv file, - for standard output, or a heat map in .html");
  app.add_option("--id", job->id, "Score only this record of FASTA");
  CLI::Option* table =
      app.add_option(
             "--variants", job->table,
             "A table with A24G, A24G:L30P, p.Ala24Gly or whole sequences. "
             "Default: every single substitution")
          ->type_name("TABLE");
  app.add_option(
         "--column", job->column,
         "The table's column of variants. Default: mutant, or mutated_sequence")
      ->needs(table);
  app.add_option("--id-column", job->id_column,
                 "The table's column that names each row's record. Default: "
                 "the one that holds ids of FASTA")
      ->type_name("COLUMN")
      ->needs(table);
  app.add_option("--measured", job->measured,
                 "Print the Spearman correlation with this column, and the "
                 "AUROC if it has two classes")
      ->type_name("COLUMN")
      ->needs(table);
  AddChoice(app, "--method", kMethodNames, job->options.method,
            "Default: masked-marginals. Only pseudo-likelihood scores "
            "insertions and deletions")
      ->transform([](const std::string& name) {
        return absl::StrReplaceAll(absl::AsciiStrToLower(name),
                                   {{"_", "-"},
                                    {"wt-", "wild-type-"},
                                    {"wildtype-", "wild-type-"},
                                    {"pseudo-ppl", "pseudo-likelihood"}});
      });
  const auto store = [job](const std::string& text) {
    // CLI11 would read 010 as octal.
    int& offset = job->options.offset;
    if (!absl::SimpleAtoi(text, &offset) || offset < -10'000'000 ||
        offset > 10'000'000)
      throw CLI::ValidationError("--offset",
                                 text + " is not a residue's number");
  };
  app.add_option_function<std::string>(
         "--offset", store,
         "The number of the wild type's first residue. Default: 1")
      ->type_name("N");
  return [&app, job] {
    return RunJob(app, *job, [&] {
      return jobs::RunScoreJob(*job, &report::RenderHeatMap);
    });
  };
}

}  // namespace esmark::internal::cli
