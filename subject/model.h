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

namespace esmark {

// A model on disk, known by its weights.
struct Model {
  // A regressor counts as one.
  bool is_classifier() const {
    return description.head != ModelDescription::Head::kLanguageModel;
  }

  // Whether it takes the cases and benchmarks that name no model of their own.
  bool fits_suites() const {
    return description.fits_suites &&
           description.tokenizer != ModelDescription::Tokenizer::kNone;
  }

  // InvalidArgument if its weights are no longer those that were hashed.
  absl::Status CheckUnchanged() const;

  // The pinned name if the weights are a pinned model's, however they were
  // given. Otherwise the folder's or repository's name and part of the hash.
  std::string name;
  std::filesystem::path folder;
  ModelDescription description;
  // Of several shards, that of their hashes in a row.
  std::string weights_sha256;
  // The seed of the tensors that the checkpoint lacks, for the judge as for the
  // subject.
  std::optional<uint64_t> init_missing;
  // Set if `folder` holds random or merged weights, which are removed with the
  // model's last copy.
  std::shared_ptr<const TempFolder> temporary_folder;
  std::string adapter_sha256;  // Of the adapter that was merged, if one was.
  std::map<std::filesystem::path, FileVersion> versions;  // Of its weights.
};

// Finds, checks and hashes a model: a name, a hub id or a folder.
absl::StatusOr<Model> OpenModel(const std::string& request);

// The same for the suites, which know ESM-2, ESM C and the pinned models.
// It is `options.model`, or with `options.random_weights` only its shape.
absl::StatusOr<Model> OpenModelToTest(const SubjectOptions& options);

}  // namespace esmark

#endif  // ESMARK_SUBJECT_MODEL_H_
