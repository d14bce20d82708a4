#include "perf/harness.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "conformance/corpus.h"

namespace esmark::internal::perf {

absl::Status Harness::Restart() {
  ++starts;
  return workers.Start(launch, workload.deployment);
}

std::vector<std::string> Harness::Mutants() {
  std::vector<std::string> mutants = proteins;
  for (std::string& text : mutants)
    text = conformance::Mutate(std::move(text), random);
  return mutants;
}

absl::Status Harness::Embed(absl::Span<const std::string> texts, Round& round) {
  const std::vector<TokenIds> sequences = TokenizeAll(texts);
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<Outputs> outputs,
      workers.Embed(sequences, workload.as_text
                                   ? texts
                                   : absl::Span<const std::string>()));
  round.seconds += workers.seconds();
  round.requests.push_back(workers.seconds());
  for (const auto& [stage, seconds] : workers.first().stage_seconds())
    stage_seconds[stage] += seconds;
  double operations = 0;
  for (size_t i = 0; i < sequences.size(); ++i) {
    audit.AddMean(sequences[i], outputs[i].at(Output::kMean));
    round.tokens += static_cast<double>(sequences[i].size());
    operations += launch.model.description.cost.Flops(sequences[i].size());
  }
  round.operations += std::max(operations - workers.SkippedOperations(), 0.0);
  return absl::OkStatus();
}

absl::StatusOr<Round> Harness::EmbedMutants() {
  const std::vector<std::string> texts = Mutants();
  const size_t batch_size =
      workload.batch_size > 0 ? workload.batch_size : texts.size();
  Round round;
  for (size_t first = 0; first < texts.size(); first += batch_size) {
    ABSL_RETURN_IF_ERROR(
        Embed(absl::MakeSpan(texts).subspan(first, batch_size), round));
  }
  return round;
}

}  // namespace esmark::internal::perf
