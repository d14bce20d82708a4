#include <memory>

#include "cli/job_flags.h"
#include "engine/jobs/embed_job.h"

namespace esmark::internal::cli {

Action DefineEmbed(CLI::App& app) {
  app.description(
      "Writes a vector for each protein. If it is stopped, the same command "
      "resumes it");
  app.footer(
      "Example: esmark embed proteins.fasta.gz --model esm2-650m -o "
      "vectors.h5");
  auto job = std::make_shared<jobs::EmbedJob>();
  AddJobFlags(app, *job,
              "A .npz file with one matrix in the order of the input, or a "
              ".safetensors or .h5 file with a tensor for each record");
  AddChoice(app, "--pool", kPoolNames, job->pool,
            "How a protein's residues make one vector. none keeps a row for "
            "each. Default: mean");
  app.add_option(
         "--layers", job->layers,
         "Such as last (default), all, 0,3,-1 or 30-33; 0 is the embedding")
      ->type_name("LIST");
  app.add_option("--logits", job->logits,
                 "Also write each residue's logits there")
      ->type_name("FILE");
  AddResumableFlags(app, *job);
  return [&app, job] {
    return RunJob(app, *job, [&] { return jobs::RunEmbedJob(*job); });
  };
}

}  // namespace esmark::internal::cli
