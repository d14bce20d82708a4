#include "conformance/golden/golden.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/sha256.h"
#include "base/text/json.h"
#include "data/golden_files.h"
#include "engine/checkpoint/safetensors.h"

namespace esmark::internal::conformance {
namespace {

struct Golden {
  std::string weights_sha256;
  int layers = 0;
  int width = 0;
  std::string name;
  Arrays sketches;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Golden, weights_sha256, layers, width)

const std::vector<Golden>& Goldens() {
  static const absl::NoDestructor goldens([] {
    std::vector<Golden> goldens;
    for (const auto& [file, contents] : GoldenFiles()) {
      std::string_view model = file;
      if (!absl::ConsumeSuffix(&model, ".safetensors")) continue;
      goldens.push_back(
          Json::parse(GoldenFiles().at(absl::StrCat(model, ".json"))));
      goldens.back().name = model;
      goldens.back().sketches = DecodeArrays(contents).value();
    }
    return goldens;
  }());
  return *goldens;
}

std::map<std::string, Probe> ReadProbes(std::string_view file) {
  std::map<std::string, Probe> probes;
  const Json json = Json::parse(GoldenFiles().at(file));
  for (const auto& [name, entry] : json.items()) {
    Probe& probe = probes[name] = {.texts = entry["texts"]};
    probe.sequences = entry.value("ids", TokenizeAll(probe.texts));
    const TokenIds answers = Tokenize(entry.value("answers", ""));
    probe.answers.assign(answers.begin() + 1, answers.end() - 1);
  }
  return probes;
}

double LogParameters(int layers, int width) {
  return std::log(1.0 * layers * width * width);
}

}  // namespace

const Probe& GetProbe(std::string_view name) {
  static const absl::NoDestructor probes(ReadProbes("probes.json"));
  return probes->at(std::string(name));
}

const Probe& GetTokenizerProbe(std::string_view name) {
  static const absl::NoDestructor probes(ReadProbes("tokenizer.json"));
  return probes->at(std::string(name));
}

Criteria::Criteria(const ModelRecord& model, Precision precision, int edition)
    : precision_(precision),
      judges_logits_(model.problem_type.empty()),
      edition_(edition),
      layers_(model.layers) {
  auto golden = std::ranges::find(Goldens(), model.weights_sha256,
                                  &Golden::weights_sha256);
  if (golden != Goldens().end()) {
    layers_ = golden->layers;
    truth_ = &golden->sketches;
  } else {
    golden = std::ranges::min_element(Goldens(), {}, [&](const Golden& other) {
      return std::abs(LogParameters(other.layers, other.width) -
                      LogParameters(model.layers, model.width));
    });
  }
  limits_ = &BudgetOf(golden->name, precision, edition);
}

Criteria Criteria::Open(const ModelRecord& model) {
  Criteria criteria(model, Precision::kFp32);
  criteria.judges_accuracy_ = false;
  return criteria;
}

std::string Criteria::LayerBudget(int layer) const {
  // The per-layer budgets of another model do not carry over, except for the
  // embedding's.
  return truth_ != nullptr || layer == 0 ? absl::StrCat("layer", layer)
                                         : "hidden";
}

double Criteria::LocalLimit(int layer) const {
  // For a model without goldens, a single layer gets the whole model's budget.
  return Limit(truth_ != nullptr
                   ? absl::StrCat("local/layer", layer, "/median_token")
                   : "hidden/rms");
}

std::string GoldensDigest() { return Sha256OfFiles(GoldenFiles()); }

}  // namespace esmark::internal::conformance
