#include "engine/kernels/cpu/rotary_table.h"

#include <cmath>
#include <cstddef>

namespace esmark::internal::cpu {

void RotaryTable::LayOut(const Batch& batch, Tiles out) {
  const size_t rows = 2 * inv_freq_.size();
  for (int i = 0; i < batch.sequences(); ++i) {
    for (int position = 0; position < batch.length(i); ++position) {
      if (cos_sin_.size() == position * rows) {
        for (const double frequency : inv_freq_) {
          cos_sin_.push_back(
              static_cast<float>(std::cos(position * frequency)));
          cos_sin_.push_back(
              static_cast<float>(std::sin(position * frequency)));
        }
      }
      const int token = batch.offsets[i] + position;
      float* column =
          out.Row(token / out.tile_tokens, 0) + token % out.tile_tokens;
      for (size_t row = 0; row < rows; ++row) {
        column[row * out.tile_tokens] = cos_sin_[position * rows + row];
      }
    }
  }
}

}  // namespace esmark::internal::cpu
