#include <memory>

#include "cli/job_flags.h"
#include "engine/jobs/predict_job.h"

namespace esmark {

Action DefinePredict(CLI::App& app) {
  app.description(
      "Runs a fine-tuned classifier or regressor, and writes a table");
  app.footer(
      "Example: esmark predict proteins.fasta --model my-classifier -o "
      "predictions.csv");
  auto job = std::make_shared<PredictJob>();
  AddJobFlags(app, *job, "A .csv or .tsv file, or - for standard output");
  AddChoice(app, "--long", kLongPolicyNames, job->long_policy,
            "What becomes of proteins longer than the model was trained on: "
            "whole (default), "
            "truncate or skip");
  return [&app, job] {
    return RunJob(app, *job, [&] { return RunPredictJob(*job); });
  };
}

}  // namespace esmark
