// Faults of the kinds that real ports have had. They prove that the cases can
// fail, and their signatures let a failure be named.

#ifndef ESMARK_CONFORMANCE_FAULTS_FAULT_H_
#define ESMARK_CONFORMANCE_FAULTS_FAULT_H_

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "engine/kernels/reference/operators.h"
#include "subject/server/server.h"

namespace esmark {

// A fault replaces one part of the reference backend. Each replacement is
// handed the sound operators.
struct Fault {
  using Tensor = at::Tensor;
  using Ops = ReferenceOperators;

  std::string name;
  std::string caught_by;  // A case that sees it in fp32.
  std::string cause;

  // Set for a fault whose effect is the same in any implementation, and so can
  // be recognised.
  std::string advice;

  bool (*edit_block)(BlockSpec&) = nullptr;  // As for EditBlocks().
  Tensor (*embed)(const Ops&, const EmbedSpec&, const Batch&) = nullptr;
  Tensor (*linear)(const Ops&, const Tensor&, const LinearSpec&) = nullptr;
  Tensor (*normalize)(const Ops&, const Tensor&, const NormSpec&) = nullptr;
  Tensor (*gelu)(const Ops&, const Tensor&) = nullptr;
  Tensor (*positions)(const Tensor& sound) = nullptr;
  Tensor (*rotate)(const Ops&, const Tensor&, const Tensor& inv_freq,
                   const Batch&) = nullptr;
  Tensor (*attend)(const Ops&, const Tensor& query, const Tensor& key,
                   const Tensor& value, const Batch&) = nullptr;
  std::unique_ptr<Servant> (*serve)(Engine) = nullptr;
};

std::vector<Fault> EmbeddingFaults();
std::vector<Fault> AttentionFaults();
std::vector<Fault> ArithmeticFaults();
std::vector<Fault> ServingFaults();

// Returns an `edit_block` that applies `kEdit` to the blocks of type Spec.
template <typename Spec, void (*kEdit)(Spec&)>
bool Edit(BlockSpec& block) {
  if (auto* spec = std::get_if<Spec>(&block)) kEdit(*spec);
  return true;
}

}  // namespace esmark

#endif  // ESMARK_CONFORMANCE_FAULTS_FAULT_H_
