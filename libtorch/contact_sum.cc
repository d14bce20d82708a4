#include "libtorch/contact_sum.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "ATen/ops/zeros.h"
#include "libtorch/tensors.h"

namespace esmark::internal {
namespace {

// A block of this many attention probabilities fits in the cache.
constexpr int64_t kBlockValues = 1 << 21;

// Adds the attention maps of one layer and one sequence to `sum`, a block of
// queries at a time.
void AddMaps(const at::Tensor& query, const at::Tensor& key,
             const at::Tensor& weights, at::Tensor& sum) {
  const int64_t heads = query.size(0);
  const int64_t residues = sum.size(0);
  const at::Tensor row_sums = at::zeros({heads, residues}, sum.options());
  const int64_t block =
      std::max<int64_t>(kBlockValues / (heads * residues), 16);
  for (int64_t first = 0; first < residues; first += block) {
    const int64_t rows = std::min(block, residues - first);
    const at::Tensor maps =
        query.narrow(1, first + 1, rows).bmm(key.transpose(1, 2)).softmax(2);
    const at::Tensor inner = maps.narrow(2, 1, residues);
    row_sums.add_(inner.sum(1));
    row_sums.narrow(1, first, rows).add_(inner.sum(2));
    sum.narrow(0, first, rows)
        .add_(weights.unsqueeze(0)
                  .mm(maps.flatten(1))
                  .view({rows, -1})
                  .narrow(1, 1, residues));
  }
  // Avoid dividing by zero for a head that attends only to cls and eos.
  const at::Tensor totals =
      row_sums.sum(1).clamp_min(std::numeric_limits<float>::min());
  sum.addmm_(row_sums.div(totals.unsqueeze(1)).mul(weights.unsqueeze(1)).t(),
             row_sums, /*beta=*/1, /*alpha=*/-0.5);
}

}  // namespace

DeviceContactSums::DeviceContactSums(const Batch& batch, c10::Device device)
    : batch_(batch) {
  for (int i = 0; i < batch.sequences(); ++i) {
    const int64_t residues = std::max(batch.length(i) - 2, 0);
    sums_.push_back(at::zeros({residues, residues}).to(device));
  }
}

void DeviceContactSums::AddLayer(const at::Tensor& query, const at::Tensor& key,
                                 const at::Tensor& weights) {
  for (int i = 0; i < batch_.sequences(); ++i) {
    if (sums_[i].numel() == 0) continue;
    const auto by_head = [&](const at::Tensor& all) {
      return all.narrow(0, batch_.offsets[i], batch_.length(i))
          .transpose(0, 1)
          .to(at::kFloat)
          .contiguous();
    };
    AddMaps(by_head(query), by_head(key), weights, sums_[i]);
  }
}

Array DeviceContactSums::Take(int sequence) {
  return ToArray(std::exchange(sums_[sequence], {}));
}

}  // namespace esmark::internal
