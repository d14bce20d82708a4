// What torch.save writes for a dictionary of tensors, such as a
// pytorch_model.bin: a zip archive or, before PyTorch 1.6, a row of pickles.

#ifndef ESMARK_ENGINE_CHECKPOINT_TORCH_FILE_H_
#define ESMARK_ENGINE_CHECKPOINT_TORCH_FILE_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "engine/checkpoint/tensor_view.h"

namespace esmark {

// Returns views into `file`, each of which lies within its storage. A pickle
// that names anything but tensors and dictionaries is InvalidArgument.
absl::StatusOr<TensorViews> ParseTorchFile(std::string_view file);

}  // namespace esmark

#endif  // ESMARK_ENGINE_CHECKPOINT_TORCH_FILE_H_
