#include "python/tasks.h"

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/status.h"
#include "engine/contacts.h"
#include "engine/embed.h"
#include "engine/likelihood.h"
#include "engine/module/loader.h"
#include "engine/predict.h"
#include "engine/proteins/protein_model.h"
#include "engine/runtime/batching.h"
#include "engine/score.h"
#include "engine/text/lookalikes.h"
#include "engine/text/notation.h"
#include "hw/topology.h"

namespace esmark::internal::python {
namespace {

// Returns the enum value that `request[field]` names, or InvalidArgument.
// `names` must be in the order of the enum.
template <typename Enum>
absl::StatusOr<Enum> Choice(const Json& request, const char* field,
                            absl::Span<const std::string_view> names) {
  const Json& text = request.at(field);
  const auto* found =
      absl::c_find(names, text.is_string() ? text.get<std::string>() : "");
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  return absl::InvalidArgumentError(absl::StrCat(field, " is ", DumpJson(text),
                                                 "; use one of ",
                                                 absl::StrJoin(names, ", ")));
}

absl::StatusOr<std::vector<TokenIds>> ReadProteins(const Json& request,
                                                   Answer& answer) {
  std::vector<TokenIds> proteins;
  std::set<std::string_view> kinds;
  for (const Json& text : request.at("sequences")) {
    const std::string place = absl::StrCat("sequence ", proteins.size());
    ABSL_ASSIGN_OR_RETURN(
        proteins.emplace_back(),
        WithContext(place, ReadProtein(text.get_ref<const std::string&>())));
    if (const auto kind = Lookalike(proteins.back());
        kind && kinds.insert(*kind).second)
      answer.warnings.push_back(absl::StrCat(place, " looks like ", *kind));
  }
  return proteins;
}

void WarnOfLongProteins(const Engine& engine,
                        absl::Span<const TokenIds> proteins,
                        std::string_view outcome, Answer& answer) {
  const int trained = WindowResidues(engine.description());
  const auto count = absl::c_count_if(proteins, [&](const TokenIds& each) {
    return ResidueCount(each) > trained;
  });
  if (count == 0) return;
  answer.warnings.push_back(
      absl::StrCat(count, " sequence(s) are longer than the ", trained,
                   " residues that the model was trained on, and ", outcome));
}

// Calls `run` on each batch and updates the progress. It runs at least one
// batch, so that bad options are rejected even if there are no proteins.
absl::Status ForEachBatch(
    const Engine& engine, absl::Span<const TokenIds> proteins, Answer& answer,
    absl::FunctionRef<absl::Status(absl::Span<const TokenIds>)> run) {
  if (proteins.empty()) return run(proteins);
  size_t done = 0;
  for (const size_t count : CutIntoBatches(proteins, engine.batch_tokens())) {
    ABSL_RETURN_IF_ERROR(run(proteins.subspan(done, count)));
    done += count;
    answer.share_done =
        static_cast<double>(done) / static_cast<double>(proteins.size());
  }
  return absl::OkStatus();
}

ScoreOptions WithProgress(ScoreOptions::Method method, Answer& answer) {
  return {.method = method, .progress = [&answer](int64_t done, int64_t all) {
            answer.share_done =
                static_cast<double>(done) / static_cast<double>(all);
            return absl::OkStatus();
          }};
}

ScoreOptions LikelihoodOptions(const Json& request, Answer& answer) {
  using enum ScoreOptions::Method;
  return WithProgress(request.at("single_pass").get<bool>() ? kWildTypeMarginals
                                                            : kMaskedMarginals,
                      answer);
}

using Proteins = absl::Span<const TokenIds>;

absl::Status EmbedTask(const Engine& engine, const Json& request,
                       Proteins proteins, Answer& answer) {
  EmbedOptions options = {.layers =
                              request.at("layers").get<std::vector<int>>()};
  ABSL_ASSIGN_OR_RETURN(
      options.pool, Choice<EmbedOptions::Pool>(request, "pool", kPoolNames));
  ABSL_ASSIGN_OR_RETURN(options.long_proteins,
                        Choice<EmbedOptions::Long>(
                            request, "long", {"whole", "window", "truncate"}));
  constexpr std::array kOutcomes = {"run whole", "run in windows",
                                    "are truncated"};
  WarnOfLongProteins(engine, proteins,
                     kOutcomes[static_cast<int>(options.long_proteins)],
                     answer);
  return ForEachBatch(
      engine, proteins, answer, [&](Proteins batch) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(const std::vector<Embedding> embeddings,
                              EmbedIds(engine, batch, options));
        for (const Embedding& embedding : embeddings)
          answer.Add(embedding.vectors);
        return absl::OkStatus();
      });
}

absl::Status PredictTask(const Engine& engine, const Json& /*request*/,
                         Proteins proteins, Answer& answer) {
  WarnOfLongProteins(engine, proteins, "run whole", answer);
  return ForEachBatch(
      engine, proteins, answer, [&](Proteins batch) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(const std::vector<Array> predictions,
                              PredictIds(engine, batch));
        for (const Array& prediction : predictions) answer.Add(prediction);
        return absl::OkStatus();
      });
}

absl::Status ContactsTask(const Engine& engine, const Json& request,
                          Proteins proteins, Answer& answer) {
  if (ResidueCount(proteins.at(0)) > kMaxContactResidues)
    return absl::InvalidArgumentError(absl::StrCat(
        "contacts take at most ", kMaxContactResidues, " residues"));
  WarnOfLongProteins(engine, proteins, "run whole", answer);
  ABSL_ASSIGN_OR_RETURN(
      Array contacts,
      PredictContacts(engine,
                      request.at("sequences").at(0).get<std::string>()));
  answer.shapes = {contacts.shape};
  answer.values = std::move(contacts.values);
  return absl::OkStatus();
}

absl::Status ScoreTask(const Engine& engine, const Json& request,
                       Proteins proteins, Answer& answer) {
  if (absl::c_linear_search(proteins.at(0), kMaskId))
    return absl::InvalidArgumentError("<mask> cannot be scored");
  ABSL_ASSIGN_OR_RETURN(
      const auto method,
      Choice<ScoreOptions::Method>(request, "method", kMethodNames));
  ScoreOptions options = WithProgress(method, answer);
  options.offset = request.at("offset").get<int>();
  auto variants = request.at("variants").get<std::vector<std::string>>();
  // As in the `score` command, HGVS stops, frameshifts and the like get no
  // score. "WT" holds their places, and Python replaces its score with NaN.
  std::vector<size_t> unscored;
  for (size_t i = 0; i < variants.size(); ++i) {
    const absl::StatusOr<NamedVariant> name = ParseVariantName(variants[i]);
    if (!name.ok() || !name->has_hgvs_prefix || name->unscorable_reason.empty())
      continue;
    unscored.push_back(i);
    variants[i] = "WT";
  }
  if (!unscored.empty())
    answer.warnings.push_back(absl::StrCat(
        unscored.size(),
        " variant(s) have a stop, a frameshift or the like, and get NaN"));
  answer.fields["unscored"] = unscored;
  ABSL_ASSIGN_OR_RETURN(
      answer.fields["numbers"],
      Score(engine, request.at("sequences").at(0).get<std::string>(), variants,
            options));
  const auto truncations =
      absl::c_count_if(variants, [&](const std::string& text) {
        const absl::StatusOr<TokenIds> protein = ReadProtein(text);
        return protein.ok() && !ParseMutations(text).ok() &&
               IsTruncation(*protein, proteins[0]);
      });
  if (truncations > 0)
    answer.warnings.push_back(
        absl::StrCat(truncations, " variant(s) ", kTruncationWarning));
  return absl::OkStatus();
}

absl::Status LikelihoodTask(const Engine& engine, const Json& request,
                            Proteins proteins, Answer& answer) {
  ABSL_ASSIGN_OR_RETURN(
      answer.fields["numbers"],
      LogLikelihoods(engine, proteins, LikelihoodOptions(request, answer)));
  return absl::OkStatus();
}

absl::Status SitesTask(const Engine& engine, const Json& request,
                       Proteins proteins, Answer& answer) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<SiteProbabilities> sites,
      PredictSites(engine, proteins, LikelihoodOptions(request, answer)));
  answer.Add(sites.at(0).probabilities);
  answer.fields["residues"] = kResidues;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Engine> LoadForPython(const Json& request, Answer& answer) {
  const auto precision = request.at("precision").get<std::string>();
  const absl::StatusOr<Precision> known = ParsePrecision(precision);
  if (!known.ok() || *known == Precision::kFp64) {
    return absl::InvalidArgumentError(
        absl::StrCat("precision is ", DumpJson(precision),
                     "; use one of fp32, tf32, fp16, bf16, int8, fp8"));
  }
  const int threads = request.at("threads").get<int>();
  SetFallbackPython(request.at("python").get<std::string>());
  ABSL_ASSIGN_OR_RETURN(
      Engine engine,
      Engine::Load(
          request.at("model").get<std::string>(),
          {.precision = *known,
           .backend = request.at("backend").get<std::string>(),
           .device = request.at("device").get<std::string>(),
           .threads = threads != 0 ? threads : UsableThreadsWithinOmpLimit(),
           .adapter = request.at("adapter").get<std::string>()}));
  const ModelDescription& model = engine.description();
  std::vector<std::string> labels;
  for (int label = 0; model.head != ModelDescription::Head::kLanguageModel &&
                      label < model.logits;
       ++label)
    labels.push_back(model.LabelName(label));
  answer.warnings = engine.report().warnings;
  answer.fields = {{"layers", model.shape.layers},
                   {"width", model.shape.width},
                   {"labels", labels},
                   {"labels_residues",
                    model.head == ModelDescription::Head::kTokenClassifier}};
  return engine;
}

absl::Status RunTask(const Engine& engine, const Json& request,
                     Answer& answer) {
  constexpr std::array kTasks = {EmbedTask, PredictTask,    ContactsTask,
                                 ScoreTask, LikelihoodTask, SitesTask};
  ABSL_ASSIGN_OR_RETURN(const size_t task,
                        Choice<size_t>(request, "task",
                                       {"embed", "predict", "contacts", "score",
                                        "likelihood", "sites"}));
  ABSL_ASSIGN_OR_RETURN(const std::vector<TokenIds> proteins,
                        ReadProteins(request, answer));
  ABSL_RETURN_IF_ERROR(kTasks[task](engine, request, proteins, answer));
  const auto is_finite = [](double value) { return std::isfinite(value); };
  if (absl::c_all_of(answer.values, is_finite) &&
      absl::c_all_of(answer.fields.value("numbers", std::vector<double>()),
                     is_finite))
    return absl::OkStatus();
  return NotFiniteError("an output");
}

}  // namespace esmark::internal::python
