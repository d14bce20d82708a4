// The interface that the LibTorch module offers to the conformance suite. It
// provides the reference backend with a planted fault, with rewired attention
// heads, or with its operators' inputs recorded.

#ifndef ESMARK_CONFORMANCE_FAULTS_JUDGE_MODULE_H_
#define ESMARK_CONFORMANCE_FAULTS_JUDGE_MODULE_H_

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/array.h"
#include "engine/kernels/backend.h"
#include "engine/kernels/precision.h"

namespace esmark::internal::conformance {

// Describes a fault of a kind that real ports have had. Planted faults prove
// that the cases can fail. A fault's signature, which is the error that it
// causes, lets the diagnosis name the cause of a failure.
struct FaultDescription {
  std::string name;
  std::string caught_by;  // A case that sees it in fp32.
  std::string cause;

  // How to fix the fault. It is set only if the fault has the same effect in
  // any implementation, so that the diagnosis can recognise it.
  std::string advice;
};

// The inputs of each operator's last call, keyed by the operator's name in the
// subject protocol.
using OperatorInputs = std::map<std::string, Arrays>;

// Element i is the attention head whose output replaces that of head i, or
// kDeadHead for zeros. An empty wiring leaves all heads unchanged.
using HeadWiring = std::vector<int>;
inline constexpr int kDeadHead = -1;

class JudgeModule {
 public:
  virtual ~JudgeModule() = default;

  // Returns the faults that can be planted in the model's arithmetic.
  virtual std::vector<FaultDescription> ModelFaults() const = 0;

  // Returns the names of the systematic effects of normal rounding, which move
  // all tokens alike. They can be planted like faults, so that the diagnosis
  // can fit them instead of mistaking them for a fault.
  virtual std::vector<std::string> RoundingEffects() const = 0;

  // Returns the reference backend with `fault` planted in it. Plants nothing
  // unless `fault` is a name from ModelFaults() or RoundingEffects().
  //
  // Precisions below fp32 are simulated, by rounding where hardware would. That
  // runs at fp32's speed on any CPU, and gives int8 a reference too.
  virtual std::unique_ptr<Backend> NewFaultyBackend(std::string_view fault,
                                                    Precision precision,
                                                    int threads) const = 0;

  // Returns the reference backend with the heads of every layer connected as
  // `wiring` says. `wiring` may change between requests, and must outlive the
  // backend.
  virtual std::unique_ptr<Backend> NewRewiredBackend(const HeadWiring& wiring,
                                                     int threads) const = 0;

  // Returns a reference backend that records its operators' inputs in `inputs`,
  // which must outlive it. The backend takes one request at a time.
  virtual std::unique_ptr<Backend> NewRecordingBackend(OperatorInputs& inputs,
                                                       int threads) const = 0;
};

}  // namespace esmark::internal::conformance

extern "C" const esmark::internal::conformance::JudgeModule*
EsmarkJudgeModule();

#endif  // ESMARK_CONFORMANCE_FAULTS_JUDGE_MODULE_H_
