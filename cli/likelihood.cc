#include <memory>

#include "cli/job_flags.h"
#include "engine/jobs/likelihood_job.h"

namespace esmark::internal::cli {

Action DefineLikelihood(CLI::App& app) {
  app.description(
      "Ranks whole proteins by how plausible they are, or fills in masks");
  app.footer(
      "Example: esmark likelihood designs.fasta --model esm2-650m -o "
      "ranked.csv");
  auto job = std::make_shared<jobs::LikelihoodJob>();
  AddJobFlags(app, *job, "A .csv or .tsv file, or - for standard output");
  app.add_flag("--per-site", job->per_site,
               "Write the probability of each amino acid at each site, or at "
               "each <mask> of a record that has any");
  app.add_flag("--single-pass", job->single_pass,
               "Mask no site. It is far quicker, but the model sees the "
               "residues that it rates");
  return [&app, job] {
    return RunJob(app, *job, [&] { return jobs::RunLikelihoodJob(*job); });
  };
}

}  // namespace esmark::internal::cli
