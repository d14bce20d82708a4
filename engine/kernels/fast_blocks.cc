#include "engine/kernels/fast_blocks.h"

#include <string_view>
#include <variant>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace esmark::internal {
namespace {

// Visits every field of a specification. The structured bindings stop the build
// if a field is added, until somebody decides here whether it is implemented.
class FeatureCheck {
 public:
  const absl::Status& status() const { return status_; }

  void operator()(const LinearSpec& spec) {
    [[maybe_unused]] const auto& [weight, bias] = spec;
  }

  void operator()(const NormSpec& spec) {
    const auto& [weight, bias, epsilon, kind] = spec;
    RefuseIf(kind != NormKind::kLayerNorm, "RMSNorm");
  }

  void operator()(const EmbedSpec& spec) {
    const auto& [table, dropout, positions, position_rule, scale] = spec;
    RefuseIf(scale != 1, "scaled embeddings");
  }

  void operator()(const AttentionSpec& spec) {
    const auto& [norm, query, key, value, output, heads, scale, inv_freq, keys,
                 norm_last, distance_bias, max_distance, qk_norm,
                 residual_scale] = spec;
    Visit(norm, query, key, value, output);
    if (qk_norm) Visit(qk_norm->query, qk_norm->key);
    RefuseIf(keys != AttentionKeys::kAll, "a decoder's attention");
    RefuseIf(norm_last, "a norm after the residual sum");
    RefuseIf(distance_bias.has_value(), "a relative position bias");
  }

  void operator()(const FeedForwardSpec& spec) {
    const auto& [norm, up, down, activation, norm_last, gate, residual_scale] =
        spec;
    Visit(norm, up, down);
    if (gate) Visit(*gate);
    RefuseIf(activation != (gate ? Activation::kSilu : Activation::kGelu),
             "a feed-forward block other than GELU or SwiGLU");
    RefuseIf(norm_last, "a norm after the residual sum");
  }

  void operator()(const HeadSpec& spec) {
    const auto& [dense, norm, decoder] = spec;
    Visit(dense, norm, decoder);
  }

  void operator()(const ProjectionSpec& spec) {
    const auto& [pooler, output, scale] = spec;
    if (pooler) Visit(*pooler);
    Visit(output);
    RefuseIf(scale != 1, "a scaled projection");
  }

 private:
  void Visit(const auto&... parts) { ((*this)(parts), ...); }

  void RefuseIf(bool asked_for, std::string_view feature) {
    if (!asked_for) return;
    status_.Update(absl::UnimplementedError(
        absl::StrCat("the fast backend does not implement ", feature)));
  }

  absl::Status status_;
};

}  // namespace

absl::Status CheckFastBackendsImplement(const BlockSpec& block) {
  FeatureCheck check;
  std::visit(check, block);
  return check.status();
}

}  // namespace esmark::internal
