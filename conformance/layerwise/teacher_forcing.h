// Teacher forcing: the reference backend computes each part of the model from
// the subject's own input to that part. Errors then do not add up from one
// layer to the next, so a fault stands out against one layer's rounding.

#ifndef ESMARK_CONFORMANCE_LAYERWISE_TEACHER_FORCING_H_
#define ESMARK_CONFORMANCE_LAYERWISE_TEACHER_FORCING_H_

#include <memory>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "base/array.h"
#include "conformance/faults/judge_module.h"
#include "engine/engine.h"
#include "subject/model.h"

namespace esmark::internal::conformance {

// Runs the reference backend in fp32 with teacher forcing. It needs LibTorch,
// and takes one request at a time.
class TeacherForcing {
 public:
  // Loads `model`. `fault` is empty, or names one of the JudgeModule's faults
  // or rounding effects to plant.
  static absl::StatusOr<TeacherForcing> Load(const Model& model,
                                             std::string_view fault = "");

  // Takes a subject's Output::kLayers for `ids`, and returns an array of the
  // same shape in which each layer is computed from the subject's previous
  // layer. `wiring` applies only if no fault is planted.
  absl::StatusOr<Array> Layers(const TokenIds& ids, const Array& layers,
                               HeadWiring wiring = {});

  // Returns the logits computed from a subject's Output::kHidden.
  absl::StatusOr<Array> Logits(const TokenIds& ids, const Array& hidden);

 private:
  // What the engine's blocks are to do in the current request.
  struct Request {
    const Array* layers = nullptr;
    const Array* hidden = nullptr;
    HeadWiring wiring;
    int next_layer = 0;
  };

  TeacherForcing(std::unique_ptr<Request> request, Engine engine)
      : request_(std::move(request)), engine_(std::move(engine)) {}

  static Block Forced(const BlockSpec& spec, Block block, Request& request);
  absl::StatusOr<Array> Run(const TokenIds& ids, Output output);

  std::unique_ptr<Request> request_;
  Engine engine_;
};

}  // namespace esmark::internal::conformance

#endif  // ESMARK_CONFORMANCE_LAYERWISE_TEACHER_FORCING_H_
