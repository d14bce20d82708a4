#include "conformance/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/process/interrupt.h"
#include "conformance/cases/evidence.h"
#include "conformance/faults/planting.h"
#include "conformance/golden/sketch.h"

namespace esmark {
namespace {

using Vector = std::vector<double>;

constexpr char kProbe[] = "proteins";
constexpr char kHiddenKey[] = "proteins/hidden";
constexpr char kLayersKey[] = "proteins/layers";
constexpr int kTokensPerCell = 6;

constexpr size_t kMaxCauses = 3;
// A signature must be there at about its own size.
constexpr double kShareTolerance = 0.2;
// The share of the error that may stay unexplained, as faults do not quite add.
constexpr double kUnexplained = 0.03;

double Length(const Vector& vector) {
  return std::sqrt(
      std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
}

Vector Minus(Vector a, const Vector& b, double times = 1) {
  for (size_t i = 0; i < a.size(); ++i) a[i] -= times * b[i];
  return a;
}

// Adds a row to `map`, and returns whether it is over budget.
bool MapLayer(int layer, const Array& actual, const Array& truth,
              const Standard& standard, ErrorMap& map) {
  const std::string budget = standard.LayerBudget(layer);
  const SketchError error = Compare(actual, truth);
  const double limit = standard.Limit(budget + "/worst_token");
  map.layers.push_back(layer);
  Vector& cells = map.cells.emplace_back();
  for (size_t token = 0; token < error.by_token.size(); ++token) {
    if (token % kTokensPerCell == 0) cells.push_back(0);
    const double value = error.by_token[token] / limit;
    if (std::isnan(value) || value > cells.back()) cells.back() = value;
  }
  return !(error.rms <= standard.Limit(budget + "/rms") &&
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
        const auto servant,
        Plant(fault, model.folder, {.init_missing = model.init_missing}));
    ABSL_ASSIGN_OR_RETURN(
        const std::vector<Outputs> outputs,
        servant->Run(GetProbe(kProbe).sequences, {Output::kHidden}));
    signatures.push_back(
        {fault, Difference(SketchOf(outputs, Output::kHidden), truth)});
  }
  return signatures;
}

// Takes out, one by one, the signature that leaves least. Returns those taken
// if what is then left is no more than `rounding`, or is a small part of the
// whole.
std::vector<FaultDescription> Explain(const Vector& error,
                                      std::vector<Signature> signatures,
                                      double rounding) {
  const double size = Length(error);
  const double acceptable =
      std::max(kUnexplained * size, std::min(rounding, size / 2));
  std::vector<Signature> taken;
  Vector left = error;
  while (taken.size() < kMaxCauses && !signatures.empty()) {
    const auto best = std::ranges::min_element(
        signatures, {},
        [&](const Signature& each) { return Length(Minus(left, each.shift)); });
    Vector rest = Minus(left, best->shift);
    // A further cause must explain most of what is left.
    if (Length(left) <= acceptable && !(Length(rest) < Length(left) / 2)) break;
    left = std::move(rest);
    taken.push_back(std::move(*best));
    signatures.erase(best);
    // An epsilon of 1e-6 is the same fault as one of 1e-12, at 90% of its size.
    const Vector& shift = taken.back().shift;
    const double excess = ShareOf(shift, left);
    const Vector refitted = Minus(left, shift, excess);
    if (std::abs(excess) <= kShareTolerance && Length(refitted) <= acceptable)
      left = refitted;
  }
  std::vector<FaultDescription> causes;
  for (const Signature& each : taken) {
    if (Length(left) <= acceptable) causes.push_back(each.fault);
  }
  return causes;
}

absl::StatusOr<std::vector<FaultDescription>> FindCauses(
    const Model& model, const Standard& standard, const Array& actual,
    const Array& truth) {
  if (standard.precision() >= Precision::kBf16) {
    return absl::UnknownError(
        absl::StrCat("in ", Name(standard.precision()),
                     ", honest rounding can look like any fault"));
  }

  const double rms = Compare(actual, truth).rms;
  if (!(rms > 0))
    return absl::UnknownError("the last layer is missing or not finite");

  ABSL_ASSIGN_OR_RETURN(std::vector<Signature> signatures,
                        Signatures(model, truth));
  const Vector error = Difference(actual, truth);
  std::vector<FaultDescription> causes =
      Explain(error, std::move(signatures),
              Length(error) * standard.Limit("hidden/rms") / rms);
  if (causes.empty())
    return absl::UnknownError("the error fits no known fault");
  return causes;
}

}  // namespace

Diagnosis Diagnose(const Model& model, const Standard& standard,
                   const Evidence& hidden, const Evidence& layers) {
  ErrorMap map = {.model = model.name, .tokens_per_cell = kTokensPerCell};
  for (const TokenIds& ids : GetProbe(kProbe).sequences)
    map.lengths.push_back(static_cast<int>(ids.size()));
  std::optional<int> first_wrong;
  for (int layer = 0; !layers.empty() && layer <= standard.layers(); ++layer) {
    const bool wrong = MapLayer(
        layer, LayerOf(Find(layers, kLayersKey), layer),
        LayerOf(Truth(layers, standard, kLayersKey), layer), standard, map);
    if (wrong && !first_wrong) first_wrong = layer;
  }
  // The last of the layers is the hidden state.
  const int last = standard.layers();
  const Array actual = hidden.empty() ? LayerOf(Find(layers, kLayersKey), last)
                                      : Find(hidden, kHiddenKey);
  const Array truth = hidden.empty()
                          ? LayerOf(Truth(layers, standard, kLayersKey), last)
                          : Truth(hidden, standard, kHiddenKey);
  ErrorMap unused;
  const bool hidden_wrong =
      !hidden.empty() &&
      MapLayer(last, actual, truth, standard, layers.empty() ? map : unused);
  if (!first_wrong && !hidden_wrong) return {};

  Diagnosis diagnosis = {.map = std::move(map)};
  if (first_wrong) {
    diagnosis.findings.push_back(
        {"first-divergence", Severity::kError,
         absl::StrCat(model.name, " first diverges at layer ", *first_wrong,
                      " of ", standard.layers(),
                      *first_wrong == 0 ? ", the embedding." : "."),
         "The report maps the error by layer and position."});
  }
  const absl::StatusOr<std::vector<FaultDescription>> causes =
      FindCauses(model, standard, actual, truth);
  if (!causes.ok()) {
    diagnosis.findings.push_back(
        {"unknown-cause", Severity::kError,
         absl::StrCat("Cannot tell the cause for ", model.name, ": ",
                      causes.status().message(), "."),
         standard.precision() >= Precision::kBf16
             ? "Run the same subject in fp32."
         : layers.empty() ? "If the subject supports \"layers\", the first "
                            "that diverges is found."
                          : "Start from the first layer that diverges."});
    return diagnosis;
  }
  for (const FaultDescription& fault : *causes) {
    diagnosis.faults.push_back(fault.name);
    diagnosis.findings.push_back(
        {"likely-cause", Severity::kError,
         absl::StrCat("Likely cause for ", model.name, ": ", fault.cause, " (",
                      fault.name, ")."),
         fault.advice});
  }
  return diagnosis;
}

}  // namespace esmark
