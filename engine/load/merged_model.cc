#include "engine/load/merged_model.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "base/files/file.h"
#include "base/process/interrupt.h"
#include "base/status.h"
#include "base/text/json.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/load/checkpoint_extras.h"
#include "engine/load/manifest.h"

namespace esmark::internal {

absl::Status WriteMergedModel(const ModelFiles& files,
                              const EngineOptions& options,
                              const std::filesystem::path& folder) {
  ABSL_ASSIGN_OR_RETURN(const Placement placement,
                        Place(files.plan, {.device = "cpu"}));
  ABSL_ASSIGN_OR_RETURN(const Manifest manifest,
                        WithContext(files.checkpoint.path().native(),
                                    MakeManifest(files, placement, options)));
  std::map<std::string, TensorSpec> specs;
  TensorViews views;
  for (const BlockPlan& block : files.plan.blocks) {
    for (const TensorSpec& spec : block.Tensors()) {
      specs[spec.name] = spec;
      views[spec.name] = {"F32", spec.shape};
    }
  }
  ABSL_ASSIGN_OR_RETURN(Json config, ParseJson(files.config));
  config["architectures"] = {files.plan.description.architecture};
  // An adapter may have changed one of two tied tensors.
  config["tie_word_embeddings"] = false;
  ABSL_RETURN_IF_ERROR(
      WriteFileAtomically(folder / "config.json", DumpJson(config)));
  ABSL_RETURN_IF_ERROR(WriteVocabulary(files.plan.description, folder));

  std::ofstream file(folder / "model.safetensors", std::ios::binary);
  file << EncodeSafetensorsHeader(views);
  TensorReader reader(/*threads=*/1);
  for (const auto& [name, spec] : specs) {
    ABSL_RETURN_IF_ERROR(CheckInterrupt());
    const HostTensor tensor = Produce(spec, manifest.needs.at(name).origin,
                                      reader, options.init_missing.value_or(0));
    if (!(file << tensor.ToArray().bytes() << std::flush)) {
      return absl::UnavailableError(absl::StrCat(
          "cannot write the merged model in ", folder.string(), ": ",
          std::strerror(errno), ". Set TMPDIR to a folder with room for it"));
    }
  }
  return files.CheckNotRewritten();
}

}  // namespace esmark::internal
