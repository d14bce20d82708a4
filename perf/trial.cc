#include "perf/trial.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "conformance/corpus.h"

namespace esmark {
namespace {

using enum Workload::Kind;

// Long enough that carrying the ids as JSON is a small part of a round.
constexpr double kTokenizerSeconds = 0.3;
constexpr double kMaxPasses = 1e5;

// So that the peers' own batching leaves the workload's batches whole.
constexpr char kWholeBatchTokens[] = "16384";

}  // namespace

Trial::Trial(const Workload& workload, Launch launch, uint32_t seed)
    : workload_(workload),
      launch_(std::move(launch)),
      seed_(seed),
      proteins_(
          workload.proteins(launch_.model.description.shape, launch_.threads)) {
  if (workload.batch_size > 1)
    launch_.options["batch_tokens"] = kWholeBatchTokens;
}

absl::Status Trial::Restart() {
  subject_.reset();
  ABSL_ASSIGN_OR_RETURN(subject_, Subject::Start(launch_));
  record_ = subject_->record();
  return absl::OkStatus();
}

absl::Status Trial::Prepare(bool search) {
  ABSL_RETURN_IF_ERROR(Restart());
  if (!IsRequired(workload_.needs(), record_)) {
    return absl::UnimplementedError(
        "the subject does not support \"tokenize\"");
  }
  if (std::vector<Labels> tunings = subject_->tunings();
      workload_.tuned && !tunings.empty()) {
    if (!search) tunings.resize(1);
    ABSL_RETURN_IF_ERROR(Tune(tunings));
  }
  // The tokenizer's number of passes takes a few rounds to settle.
  for (int i = 0; i < (workload_.kind == kTokenizer ? 3 : 1); ++i) {
    ABSL_RETURN_IF_ERROR(Time(--warm_ups_).status());
  }
  totals_ = {};
  return absl::OkStatus();
}

absl::Status Trial::Tune(const std::vector<Labels>& tunings) {
  const Labels plain = launch_.options;
  const auto adopt = [&](const Labels& tuning) {
    launch_.options = plain;
    launch_.options.insert(tuning.begin(), tuning.end());
    return Restart();
  };
  std::pair<double, size_t> best = {HUGE_VAL, 0};
  for (size_t i = 0; tunings.size() > 1 && i < tunings.size(); ++i) {
    // One that does not work here is passed over.
    if (!adopt(tunings[i]).ok()) continue;
    // The first is its warm-up, and noise only ever slows the others.
    for (int attempt = 0; attempt < 3; ++attempt) {
      const absl::StatusOr<Round> round = Time(--warm_ups_);
      if (!round.ok()) break;
      best = std::min(best, {round->seconds, i});
    }
  }
  return adopt(tunings[best.second]);
}

absl::StatusOr<Trial::Round> Trial::RunRound() { return Time(rounds_++); }

absl::StatusOr<Trial::Round> Trial::Time(int round) {
  std::seed_seq seeds = {seed_, static_cast<uint32_t>(round)};
  std::mt19937 random(seeds);
  std::vector<std::string> texts = proteins_;
  for (std::string& text : texts) text = Mutate(std::move(text), random);

  Round timed;
  if (workload_.kind == kStartUp) {
    ABSL_RETURN_IF_ERROR(Restart());
    timed = {.seconds = subject_->seconds(), .process = round};
  }
  ABSL_RETURN_IF_ERROR(workload_.kind == kTokenizer
                           ? TimeTokenizer(texts, timed)
                           : TimeModel(texts, timed));
  totals_.seconds += timed.seconds;
  totals_.peak_memory_bytes = std::max(totals_.peak_memory_bytes,
                                       subject_->PeakMemoryBytes().value_or(0));
  return timed;
}

absl::Status Trial::TimeModel(absl::Span<const std::string> texts,
                              Round& round) {
  const size_t batch_size =
      workload_.batch_size > 0 ? workload_.batch_size : texts.size();
  double tokens = 0;
  for (size_t first = 0; first < texts.size(); first += batch_size) {
    const absl::Span<const std::string> batch =
        texts.subspan(first, batch_size);
    const std::vector<TokenIds> sequences = TokenizeAll(batch);
    ABSL_ASSIGN_OR_RETURN(const std::vector<Outputs> outputs,
                          workload_.as_text
                              ? subject_->RunTexts(batch, {Output::kMean})
                              : subject_->Run(sequences, {Output::kMean}));
    round.seconds += subject_->seconds();
    for (const auto& [stage, seconds] : subject_->stage_seconds()) {
      totals_.stage_seconds[stage] += seconds;
    }
    for (size_t i = 0; i < sequences.size(); ++i) {
      totals_.audit.AddMean(sequences[i], outputs[i].at(Output::kMean));
      tokens += static_cast<double>(sequences[i].size());
      round.operations +=
          Operations(launch_.model.description.shape, sequences[i].size());
    }
  }
  round.value = workload_.kind == kThroughput
                    ? tokens / round.seconds
                    : round.seconds / static_cast<double>(texts.size());
  return absl::OkStatus();
}

absl::Status Trial::TimeTokenizer(absl::Span<const std::string> texts,
                                  Round& round) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<TokenIds> ids,
                        subject_->Tokenize(texts, passes_));
  round.seconds = subject_->seconds();
  for (size_t i = 0; i < texts.size(); ++i) {
    totals_.audit.AddTokens(texts[i], ids[i]);
    round.value +=
        static_cast<double>(texts[i].size()) * passes_ / round.seconds;
  }
  if (rounds_ == 0) {
    passes_ = static_cast<int>(std::clamp(
        passes_ * kTokenizerSeconds / round.seconds, 1.0, kMaxPasses));
  }
  return absl::OkStatus();
}

absl::StatusOr<Evidence> Trial::Finish(const Standard& standard,
                                       Oracle& oracle) {
  subject_.reset();
  return totals_.audit.Collect(launch_.model.description.shape, standard,
                               oracle);
}

std::map<std::string, double> Trial::Counters() const {
  std::map<std::string, double> counters;
  if (totals_.peak_memory_bytes > 0) {
    counters["peak_memory_bytes"] =
        static_cast<double>(totals_.peak_memory_bytes);
  }
  for (const char* stage : {"tokenizer", "attention", "feed_forward"}) {
    if (const auto found = totals_.stage_seconds.find(stage);
        found != totals_.stage_seconds.end()) {
      counters[absl::StrCat("time_in_", stage)] =
          found->second / totals_.seconds;
    }
  }
  return counters;
}

}  // namespace esmark
