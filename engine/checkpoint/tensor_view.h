#ifndef ESMARK_ENGINE_CHECKPOINT_TENSOR_VIEW_H_
#define ESMARK_ENGINE_CHECKPOINT_TENSOR_VIEW_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace esmark::internal {

// Describes a tensor in a file, and points to its bytes without owning them.
struct TensorView {
  std::string dtype;  // As safetensors spells it, such as "F32".
  std::vector<int64_t> shape;
  std::string_view bytes;        // Not necessarily aligned.
  std::vector<int64_t> strides;  // In elements. Empty stands for row-major.
};

using TensorViews = std::map<std::string, TensorView>;

// Returns 0 for a dtype that is unknown.
inline int BytesPerElement(std::string_view dtype) {
  if (dtype == "BOOL" || dtype == "U8" || dtype == "I8" ||
      dtype.starts_with("F8_")) {
    return 1;
  }
  if (dtype.ends_with("16")) return 2;
  if (dtype.ends_with("32")) return 4;
  return dtype.ends_with("64") ? 8 : 0;
}

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_TENSOR_VIEW_H_
