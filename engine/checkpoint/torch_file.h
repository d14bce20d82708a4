// Parses a dictionary of tensors that torch.save wrote, such as a
// pytorch_model.bin. The file is a zip archive or, before PyTorch 1.6, a
// sequence of pickles.

#ifndef ESMARK_ENGINE_CHECKPOINT_TORCH_FILE_H_
#define ESMARK_ENGINE_CHECKPOINT_TORCH_FILE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "engine/checkpoint/tensor_view.h"

namespace esmark::internal {

// Returns views into `file`, each checked to lie within its storage. Returns
// InvalidArgument if the file is damaged, or if its pickle refers to anything
// other than tensors and dictionaries.
absl::StatusOr<TensorViews> ParseTorchFile(std::string_view file);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_TORCH_FILE_H_
