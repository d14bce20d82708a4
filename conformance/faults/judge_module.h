// What the LibTorch module offers the judge: the reference backend with a fault
// planted in it, or with its operators' inputs recorded.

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

namespace esmark::conformance {

// A fault of a kind that real ports have had. Faults prove that the cases can
// fail, and their signatures let a failure be named.
struct FaultDescription {
  std::string name;
  std::string caught_by;  // A case that sees it in fp32.
  std::string cause;

  // Set for a fault whose effect is the same in any implementation, and so can
  // be recognised.
  std::string advice;
};

// The inputs of each operator's last call, by the protocol's name for it.
using OperatorInputs = std::map<std::string, Arrays>;

// For each attention head, the head whose output it passes on, or kDeadHead for
// zeros. If it is empty, each passes on its own.
using HeadWiring = std::vector<int>;
inline constexpr int kDeadHead = -1;

class JudgeModule {
 public:
  virtual ~JudgeModule() = default;

  // The faults within the model's arithmetic.
  virtual std::vector<FaultDescription> ModelFaults() const = 0;

  // The names of the ways in which honest rounding moves all tokens alike. They
  // can be planted like faults, so that they are not taken for any.
  virtual std::vector<std::string> RoundingEffects() const = 0;

  // Plants nothing if `fault` is not the name of one of those.
  //
  // Precisions below fp32 are simulated, by rounding where hardware would. That
  // runs at fp32's speed on any CPU, and gives int8 a reference too.
  virtual std::unique_ptr<Backend> NewFaultyBackend(std::string_view fault,
                                                    Precision precision,
                                                    int threads) const = 0;

  // Every layer follows `wiring`, which may change between requests and must
  // outlive the backend.
  virtual std::unique_ptr<Backend> NewRewiredBackend(const HeadWiring& wiring,
                                                     int threads) const = 0;

  // `inputs` must outlive the backend, which takes one request at a time.
  virtual std::unique_ptr<Backend> NewRecordingBackend(OperatorInputs& inputs,
                                                       int threads) const = 0;
};

}  // namespace esmark::conformance

extern "C" const esmark::conformance::JudgeModule* EsmarkJudgeModule();

#endif  // ESMARK_CONFORMANCE_FAULTS_JUDGE_MODULE_H_
