#include <memory>

#include "cli/job_flags.h"
#include "engine/jobs/contacts_job.h"
#include "report/pages/protein_pages.h"

namespace esmark::internal::cli {

Action DefineContacts(CLI::App& app) {
  app.description("Predicts which residues of each protein touch");
  app.footer(
      "Example: esmark contacts protein.fasta --model esm2-650m -o "
      "contacts.html");
  auto job = std::make_shared<jobs::ResumableJob>();
  AddJobFlags(app, *job,
              "A .safetensors or .h5 file, a table in .csv or .tsv, or a "
              "picture in .html");
  AddResumableFlags(app, *job);
  return [&app, job] {
    return RunJob(app, *job, [&] {
      return jobs::RunContactsJob(*job, &report::RenderContactMaps);
    });
  };
}

}  // namespace esmark::internal::cli
