#include "conformance/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/process/interrupt.h"
#include "conformance/cases/evidence.h"
#include "conformance/faults/planting.h"
#include "conformance/golden/sketch.h"
#include "conformance/layerwise/causes.h"
#include "conformance/layerwise/local_errors.h"

namespace esmark::internal::conformance {
namespace {

using Vector = std::vector<double>;

constexpr char kProbe[] = "proteins";
constexpr char kHiddenKey[] = "proteins/hidden";
constexpr char kLayersKey[] = "proteins/layers";
constexpr int kTokensPerCell = 6;

constexpr size_t kMaxCauses = 3;
// A signature counts only if its fitted coefficient is this close to 1.
constexpr double kShareTolerance = 0.2;
// The fraction of the error that may stay unexplained, because the effects of
// faults are not exactly additive.
constexpr double kUnexplained = 0.03;

double L2Norm(const Vector& vector) {
  return std::sqrt(
      std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

Vector Minus(Vector a, const Vector& b, double times = 1) {
  for (size_t i = 0; i < a.size(); ++i) a[i] -= times * b[i];
  return a;
}

// Adds a row for `layer` to `map`, and returns whether the layer is over
// budget.
bool MapLayer(int layer, const Array& actual, const Array& truth,
              const Criteria& criteria, ErrorMap& map) {
  const std::string budget = criteria.LayerBudget(layer);
  const SketchError error = Compare(actual, truth);
  const double limit = criteria.Limit(budget + "/worst_token");
  map.layers.push_back(layer);
  Vector& cells = map.cells.emplace_back();
  for (size_t token = 0; token < error.by_token.size(); ++token) {
    if (token % kTokensPerCell == 0) cells.push_back(0);
    const double value = error.by_token[token] / limit;
    if (std::isnan(value) || value > cells.back()) cells.back() = value;
  }
  return !(error.rms <= criteria.Limit(budget + "/rms") &&
           error.worst_token <= limit);
}

struct Signature {
  FaultDescription fault;
  Vector shift;
};

absl::StatusOr<std::vector<Signature>> Signatures(const Model& model,
                                                  const Array& truth) {
  std::vector<Signature> signatures;
  ABSL_ASSIGN_OR_RETURN(const std::vector<Fault> faults, AllFaults());
  for (const Fault& fault : faults) {
    if (fault.advice.empty()) continue;
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    ABSL_ASSIGN_OR_RETURN(
        const auto handler,
        Plant(fault, model.folder, {.init_missing = model.init_missing}));
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Outputs> outputs,
        handler->Run(GetProbe(kProbe).sequences, {Output::kHidden}));
    signatures.push_back(
        {fault, Difference(SketchOf(outputs, Output::kHidden), truth)});
  }
  return signatures;
}

// Greedily subtracts from `error` the signature that leaves the smallest
// residual. Returns the faults of the subtracted signatures if the final
// residual is no larger than `rounding`, or is a small part of the error.
// Otherwise returns none.
std::vector<FaultDescription> Explain(const Vector& error,
                                      std::vector<Signature> signatures,
                                      double rounding) {
  const double size = L2Norm(error);
  const double acceptable =
      std::max(kUnexplained * size, std::min(rounding, size / 2));
  std::vector<Signature> taken;
  Vector left = error;
  while (taken.size() < kMaxCauses && !signatures.empty()) {
    const auto best = std::ranges::min_element(
        signatures, {},
        [&](const Signature& each) { return L2Norm(Minus(left, each.shift)); });
    Vector rest = Minus(left, best->shift);
    // A further cause must explain most of what is left.
    if (L2Norm(left) <= acceptable && !(L2Norm(rest) < L2Norm(left) / 2)) break;
    left = std::move(rest);
    taken.push_back(std::move(*best));
    signatures.erase(best);
    // Allow a fault at slightly different strength. For example, an epsilon of
    // 1e-6 is the same fault as one of 1e-12, at 90% of its size.
    const Vector& shift = taken.back().shift;
    const double excess = ShareOf(shift, left);
    const Vector refitted = Minus(left, shift, excess);
    if (std::abs(excess) <= kShareTolerance && L2Norm(refitted) <= acceptable)
      left = refitted;
  }
  std::vector<FaultDescription> causes;
  for (const Signature& each : taken) {
    if (L2Norm(left) <= acceptable) causes.push_back(each.fault);
  }
  return causes;
}

// Returns whether, at `precision`, a fault can be identified from the last
// hidden state alone.
bool CanDiagnoseFromLastLayer(Precision precision) {
  return !IsBelowFp32(precision) || precision == Precision::kTf32 ||
         precision == Precision::kFp16;
}

absl::StatusOr<std::vector<FaultDescription>> FindCauses(
    const Model& model, const Criteria& criteria, const Array& actual,
    const Array& truth) {
  if (!CanDiagnoseFromLastLayer(criteria.precision())) {
    return absl::UnknownError(
        absl::StrCat("in ", Name(criteria.precision()),
                     ", no known fault stands out from honest rounding"));
  }

  const double rms = Compare(actual, truth).rms;
  if (!(rms > 0))
    return absl::UnknownError("the last layer is missing or not finite");

  ABSL_ASSIGN_OR_RETURN(std::vector<Signature> signatures,
                        Signatures(model, truth));
  const Vector error = Difference(actual, truth);
  std::vector<FaultDescription> causes =
      Explain(error, std::move(signatures),
              L2Norm(error) * criteria.Limit("hidden/rms") / rms);
  if (causes.empty())
    return absl::UnknownError("the error fits no known fault");
  return causes;
}

const JudgedCase& CaseIn(const JudgedCases& cases, std::string_view id) {
  static const absl::NoDestructor<JudgedCase> not_run;
  const auto found = cases.find(id);
  return found == cases.end() ? *not_run : found->second;
}

// The subject's error on the probe's sequences, relative to the goldens.
struct Divergence {
  ErrorMap map;
  std::optional<int> first_layer;
  Array actual;  // The sketches of the last hidden state.
  Array truth;
};

// Returns where the subject diverges, or nullopt if both `hidden` and `layers`
// are within budget or empty.
std::optional<Divergence> FindDivergence(const Model& model,
                                         const Criteria& criteria,
                                         const Evidence& hidden,
                                         const Evidence& layers) {
  Divergence found = {
      .map = {.model = model.name, .tokens_per_cell = kTokensPerCell}};
  for (const TokenIds& ids : GetProbe(kProbe).sequences)
    found.map.lengths.push_back(static_cast<int>(ids.size()));
  for (int layer = 0; !layers.empty() && layer <= criteria.layers(); ++layer) {
    found.actual = LayerOf(Find(layers, kLayersKey), layer);
    found.truth = LayerOf(Truth(layers, criteria, kLayersKey), layer);
    const bool wrong =
        MapLayer(layer, found.actual, found.truth, criteria, found.map);
    if (wrong && !found.first_layer) found.first_layer = layer;
  }
  bool hidden_wrong = false;
  if (!hidden.empty()) {
    found.actual = Find(hidden, kHiddenKey);
    found.truth = Truth(hidden, criteria, kHiddenKey);
    ErrorMap unused;
    hidden_wrong = MapLayer(criteria.layers(), found.actual, found.truth,
                            criteria, layers.empty() ? found.map : unused);
  }
  if (!found.first_layer && !hidden_wrong) return std::nullopt;
  return found;
}

// Runs the subject again and returns the faults found in its per-layer errors.
// Returns none if the subject fails this time.
std::vector<FaultDescription> CausesInLayers(Session& session,
                                             bool suspects_heads) {
  absl::StatusOr<LocalErrors> local = LocalErrors::Measure(session);
  session.EndCase(local.status());
  if (!local.ok()) return {};
  return FindLocalCauses(*local, suspects_heads)
      .value_or(std::vector<FaultDescription>());
}

Finding UnknownCause(const Session& session, std::string_view reason,
                     bool has_layers) {
  return {"unknown-cause", Severity::kError,
          absl::StrCat("Cannot tell the cause for ",
                       session.launch().model.name, ": ", reason, "."),
          !CanDiagnoseFromLastLayer(session.criteria().precision())
              ? "Run the same subject in fp32."
          : has_layers ? "Start from the first layer that diverges."
                       : "If the subject supports \"layers\", the first that "
                         "diverges is found."};
}

Finding CauseFinding(const Model& model, const FaultDescription& fault,
                     bool diverges) {
  if (diverges) {
    return {"likely-cause", Severity::kError,
            absl::StrCat("Likely cause for ", model.name, ": ", fault.cause,
                         " (", fault.name, ")."),
            fault.advice};
  }
  return {"fault-within-budget", Severity::kWarning,
          absl::StrCat("A known fault shows in the layers of ", model.name,
                       ", within their budget: ", fault.cause, " (", fault.name,
                       ")."),
          fault.advice};
}

}  // namespace

Diagnosis Diagnose(Session& session, const JudgedCases& cases) {
  const Model& model = session.launch().model;
  const Criteria& criteria = session.criteria();
  const Evidence& layers = CaseIn(cases, "parity/{model}/layers").evidence;
  const JudgedCase& local = CaseIn(cases, "layers/{model}/local-error");
  const JudgedCase& heads = CaseIn(cases, "layers/{model}/heads");
  const std::optional<Divergence> divergence = FindDivergence(
      model, criteria, CaseIn(cases, "parity/{model}/hidden").evidence, layers);
  const bool diverges = divergence || local.failed || heads.failed;

  Diagnosis diagnosis;
  if (divergence) diagnosis.map = divergence->map;
  if (divergence && divergence->first_layer) {
    const int layer = *divergence->first_layer;
    diagnosis.findings.push_back(
        {"first-divergence", Severity::kError,
         absl::StrCat(model.name, " first diverges at layer ", layer, " of ",
                      criteria.layers(), layer == 0 ? ", the embedding." : "."),
         "The report maps the error by layer and position."});
  }

  std::vector<FaultDescription> causes;
  // No known fault can hide within the budget of fp32.
  if ((!local.evidence.empty() || !heads.evidence.empty()) &&
      (diverges || IsBelowFp32(criteria.precision())))
    causes = CausesInLayers(session, heads.failed);
  if (causes.empty() && divergence) {
    absl::StatusOr<std::vector<FaultDescription>> found =
        FindCauses(model, criteria, divergence->actual, divergence->truth);
    if (found.ok()) {
      causes = *std::move(found);
    } else {
      diagnosis.findings.push_back(
          UnknownCause(session, found.status().message(), !layers.empty()));
    }
  }
  if (causes.empty() && diverges && !divergence) {
    diagnosis.findings.push_back(
        UnknownCause(session, "the error of its layers fits no known fault",
                     /*has_layers=*/true));
  }
  for (const FaultDescription& fault : causes) {
    diagnosis.faults.push_back(fault.name);
    diagnosis.findings.push_back(CauseFinding(model, fault, diverges));
  }
  return diagnosis;
}

}  // namespace esmark::internal::conformance
