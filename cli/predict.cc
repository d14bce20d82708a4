#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "cli/job_flags.h"
#include "engine/jobs/predict_job.h"

namespace esmark::internal::cli {

Action DefinePredict(CLI::App& app) {
  app.description(
      "Runs a fine-tuned classifier or regressor, and writes a table");
  app.footer(
      "Example: esmark predict proteins.fasta --model my-classifier -o "
      "predictions.csv");
  auto job = std::make_shared<jobs::PredictJob>();
  AddJobFlags(app, *job, "A .csv or .tsv file, or - for standard output");
  AddChoice(app, "--long", jobs::kLongPolicyNames, job->long_policy,
            "What becomes of proteins longer than the model was trained on: "
            "whole (default), "
            "truncate or skip");
  return [&app, job]() -> absl::StatusOr<int> {
    if (app.count("--model") + app.count("--adapter") == 0)
      return absl::InvalidArgumentError(
          "predict needs a fine-tuned model; give --model or --adapter its "
          "folder");
    return RunJob(app, *job, [&] { return jobs::RunPredictJob(*job); });
  };
}

}  // namespace esmark::internal::cli
