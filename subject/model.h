#ifndef ESMARK_SUBJECT_MODEL_H_
#define ESMARK_SUBJECT_MODEL_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/files/file.h"
#include "base/files/mapped_file.h"
#include "engine/models/description.h"
#include "subject/options.h"

namespace esmark::internal {

// A model on disk, identified by the hash of its weights.
struct Model {
  // A regression model also counts as a classifier.
  bool is_classifier() const {
    return description.head != ModelDescription::Head::kLanguageModel;
  }

  // Returns whether the model can run the cases and benchmarks that are not
  // tied to a particular model.
  bool fits_suites() const {
    return description.fits_suites &&
           description.tokenizer != ModelDescription::Tokenizer::kNone;
  }

  // Returns InvalidArgument if a weight file has changed since it was hashed.
  absl::Status CheckUnchanged() const;

  // If the weights are those of a pinned model, this is that model's name,
  // however the user specified it. Otherwise it is the name of the folder or
  // repository, followed by the start of the hash.
  std::string name;
  std::filesystem::path folder;
  ModelDescription description;
  // For a sharded checkpoint, this is the hash of the shards' concatenated
  // hashes.
  std::string weights_sha256;
  // The seed for initializing tensors that the checkpoint lacks. The subject
  // and the reference that checks it both use this seed.
  std::optional<uint64_t> init_missing;
  // Set if `folder` holds random or merged weights. The folder is removed when
  // the last copy of this Model is destroyed.
  std::shared_ptr<const TempFolder> temporary_folder;
  std::string adapter_sha256;  // Set if a LoRA adapter was merged.
  std::map<std::filesystem::path, FileVersion> versions;  // By weight file.
};

// Finds, checks and hashes a model. `request` is a name, a hub id or a folder.
absl::StatusOr<Model> OpenModel(const std::string& request);

// Opens `options.model` for the test suites, and returns InvalidArgument unless
// they support it. They support ESM-2, ESM C and the pinned models. With
// `options.random_weights`, it generates a model of the same shape instead.
absl::StatusOr<Model> OpenModelToTest(const SubjectOptions& options);

}  // namespace esmark::internal

#endif  // ESMARK_SUBJECT_MODEL_H_
