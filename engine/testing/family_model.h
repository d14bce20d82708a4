// Helpers for tests that use the small checkpoints of each model family. The
// test's `data` attribute must include //data:families.

#ifndef ESMARK_ENGINE_TESTING_FAMILY_MODEL_H_
#define ESMARK_ENGINE_TESTING_FAMILY_MODEL_H_

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status_matchers.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/testing.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/engine.h"

namespace esmark::internal {

inline constexpr char kFamilies[] = "data/families";

// A temporary copy of a checkpoint in kFamilies, which a test may modify.
class FamilyModel {
 public:
  explicit FamilyModel(const std::string& name) {
    for (const std::filesystem::path& file :
         std::filesystem::directory_iterator(std::filesystem::path(kFamilies) /
                                             name)) {
      Write(file.filename(), Must(ReadFile(file)));
    }
  }

  static std::vector<std::string> Names() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(kFamilies)) {
      if (entry.is_directory()) names.push_back(entry.path().filename());
    }
    return names;
  }

  const std::filesystem::path& path() const { return folder_.path(); }

  std::string Read(const std::string& file) const {
    return Must(ReadFile(path() / file));
  }
  void Write(const std::string& file, std::string_view contents) const {
    ABSL_EXPECT_OK(WriteFileAtomically(path() / file, contents));
  }

  void EditTensors(absl::FunctionRef<void(Arrays&)> edit) const {
    Arrays tensors = Must(ReadArrays(path() / "model.safetensors"));
    edit(tensors);
    Write("model.safetensors", EncodeArrays(tensors));
  }

 private:
  TempFolder folder_ = Must(TempFolder::Create());
};

// Returns the logits for a few fixed tokens. Works for any architecture, with
// or without a decoder.
inline Array LogitsOf(Engine& engine) {
  const std::vector<TokenIds> ids = {{0, 7, 30, 11, 5, 2}};
  const auto decoder_ids = absl::MakeSpan(ids).first(
      engine.description().decoder_vocabulary > 0 ? 1 : 0);
  return Must(engine.RunWithDecoder(ids, decoder_ids, {Output::kLogits}))[0].at(
      Output::kLogits);
}

inline Array LogitsOf(const std::string& model,
                      const EngineOptions& options = {}) {
  Engine engine = Must(Engine::Load(model, options));
  return LogitsOf(engine);
}

// Returns the load report's entry for the tensor `name`, or an entry with an
// empty name if there is no such tensor.
inline LoadReport::Tensor ReportOn(const Engine& engine,
                                   std::string_view name) {
  const auto found = std::ranges::find(engine.report().tensors, name,
                                       &LoadReport::Tensor::name);
  return found == engine.report().tensors.end() ? LoadReport::Tensor() : *found;
}

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_TESTING_FAMILY_MODEL_H_
