#ifndef ESMARK_ENGINE_KERNELS_MAP_WEIGHTS_H_
#define ESMARK_ENGINE_KERNELS_MAP_WEIGHTS_H_

#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "engine/kernels/blocks.h"

namespace esmark::internal {

// Copies a specification, with each of its learned weights passed through a
// function. The structured bindings stop the build if a field is added to a
// specification and not copied here.
template <typename Tensor>
class MapWeights {
 public:
  // `convert` must outlive this.
  explicit MapWeights(absl::FunctionRef<Tensor(const HostTensor&)> convert)
      : convert_(convert) {}

  Tensor operator()(const HostTensor& weight) const { return convert_(weight); }

  BasicLinearSpec<Tensor> operator()(const LinearSpec& spec) const {
    const auto& [weight, bias] = spec;
    return {Map(weight), Map(bias)};
  }

  BasicNormSpec<Tensor> operator()(const NormSpec& spec) const {
    const auto& [weight, bias, epsilon, kind] = spec;
    return {Map(weight), Map(bias), epsilon, kind};
  }

  BasicEmbedSpec<Tensor> operator()(const EmbedSpec& spec) const {
    const auto& [table, dropout, positions, position_rule, scale] = spec;
    return {Map(table), dropout, Map(positions), position_rule, scale};
  }

  BasicQkNormSpec<Tensor> operator()(const QkNormSpec& spec) const {
    const auto& [query, key] = spec;
    return {Map(query), Map(key)};
  }

  BasicAttentionSpec<Tensor> operator()(const AttentionSpec& spec) const {
    const auto& [norm, query, key, value, output, heads, scale, inv_freq, keys,
                 norm_last, distance_bias, max_distance, qk_norm,
                 residual_scale] = spec;
    // The copy must not keep the checkpoint's file mapped.
    std::optional<HostTensor> own_inv_freq;
    if (inv_freq) own_inv_freq.emplace(inv_freq->ToArray());
    return {Map(norm),
            Map(query),
            Map(key),
            Map(value),
            Map(output),
            heads,
            scale,
            std::move(own_inv_freq),
            keys,
            norm_last,
            Map(distance_bias),
            max_distance,
            Map(qk_norm),
            residual_scale};
  }

  BasicFeedForwardSpec<Tensor> operator()(const FeedForwardSpec& spec) const {
    const auto& [norm, up, down, activation, norm_last, gate, residual_scale] =
        spec;
    return {Map(norm), Map(up),   Map(down),     activation,
            norm_last, Map(gate), residual_scale};
  }

  BasicHeadSpec<Tensor> operator()(const HeadSpec& spec) const {
    const auto& [dense, norm, decoder] = spec;
    return {Map(dense), Map(norm), Map(decoder)};
  }

  BasicProjectionSpec<Tensor> operator()(const ProjectionSpec& spec) const {
    const auto& [pooler, output, scale] = spec;
    return {Map(pooler), Map(output), scale};
  }

 private:
  template <typename Part>
  auto Map(const Part& part) const {
    return (*this)(part);
  }

  template <typename Part>
  auto Map(const std::optional<Part>& part) const {
    return part ? std::optional((*this)(*part)) : std::nullopt;
  }

  absl::FunctionRef<Tensor(const HostTensor&)> convert_;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_KERNELS_MAP_WEIGHTS_H_
