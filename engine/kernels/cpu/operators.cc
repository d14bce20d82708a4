#include "engine/kernels/cpu/operators.h"

#include <cstdint>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/kernels/cpu/operand.h"
#include "engine/kernels/cpu/packing.h"
#include "engine/kernels/cpu/rotary_table.h"

namespace esmark::internal::cpu {
namespace {

// Where each feature of a token lies in the kernels' padded layout.
struct FeaturePlaces {
  std::vector<int> places;
  int padded = 0;  // The number of features, with the padding.
};

FeaturePlaces InOrder(int64_t features) {
  std::vector<int> places(features);
  std::iota(places.begin(), places.end(), 0);
  return {std::move(places), Padded(static_cast<int>(features))};
}

HeadLayout LayoutOfHeads(const Array& x) {
  return {static_cast<int>(x.shape[1]), Padded(static_cast<int>(x.shape[2]))};
}

// Returns the places of the features of `x`, whose shape is [tokens, heads,
// head size].
FeaturePlaces ByHead(const Array& x, bool in_rotary_pairs) {
  const HeadLayout layout = LayoutOfHeads(x);
  const auto size = static_cast<int>(x.shape[2]);
  FeaturePlaces features = {.padded = layout.width()};
  for (int head = 0; head < layout.heads; ++head) {
    for (int i = 0; i < size; ++i) {
      features.places.push_back(head * layout.size +
                                (in_rotary_pairs ? RotaryPlace(i, size) : i));
    }
  }
  return features;
}

// Runs one operator on one sequence: converts the input to the kernels' layout,
// runs the kernel, and converts its output back.
class SingleOperator {
 public:
  SingleOperator(int64_t tokens, Format format, Executor& executor)
      : format_(format),
        executor_(executor),
        kernels_(executor.isa().KernelsFor(format)),
        vectors_(
            DivideUp(static_cast<int>(tokens), kernels_.geometry().lanes)) {
    batch_.Add(std::vector<int32_t>(tokens));
    executor_.Begin(batch_);
  }

  Array Linear(const Array& x, const Array& weight, const Array& bias) {
    const PackedLinear linear =
        PackLinear({HostTensor(weight), HostTensor(bias)}, format_, executor_);
    const FeaturePlaces inputs = InOrder(x.columns());
    const Operand in = NewOperand(in_, inputs.padded);
    Write(x, inputs, format_, in);
    const Tiles out = executor_.Allocate(out_, linear.outputs());
    executor_.Linear(in, linear, StoreTo{out});
    return Read(AsFp32Operand(out), InOrder(weight.rows()), Format::kFp32,
                {x.rows(), weight.rows()});
  }

  Array LayerNorm(const Array& x, const PackedNorm& norm) {
    return Transform(x, InOrder(x.columns()), [&](Tiles in, Operand out) {
      kernels_.Normalize(norm, in, vectors_, out);
    });
  }

  Array Gelu(const Array& x) {
    return Transform(x, InOrder(x.columns()), [&](Tiles in, Operand out) {
      kernels_.ApplyEpilogue(in, vectors_, GeluTo{out});
    });
  }

  Array Rotary(const Array& x, const Array& inv_freq) {
    const HeadLayout layout = LayoutOfHeads(x);
    Buffer buffer;
    const Tiles cos_sin = executor_.Allocate(buffer, layout.size);
    RotaryTable(inv_freq.values).LayOut(batch_, cos_sin);
    return Transform(
        x, ByHead(x, /*in_rotary_pairs=*/true), [&](Tiles in, Operand out) {
          kernels_.ApplyEpilogue(in, vectors_, RotateTo{out, layout, cos_sin});
        });
  }

  Array Attention(Array query, const Array& key, const Array& value) {
    const HeadLayout layout = LayoutOfHeads(query);
    const FeaturePlaces features = ByHead(query, /*in_rotary_pairs=*/false);
    const int rows = layout.width() / FeaturesPerLane(format_);
    for (float& each : query.values) each *= std::numbers::log2e_v<float>;
    const Operand qkv = NewOperand(in_, 3 * layout.width());
    Write(query, features, format_, qkv);
    Write(key, features, format_, qkv.FromRow(rows));
    Write(value, features, format_, qkv.FromRow(2 * rows));
    const Operand out = NewOperand(out_, layout.width());
    executor_.Attend(format_, layout, qkv, out);
    return Read(out, features, format_, query.shape);
  }

 private:
  // Runs a kernel that turns fp32 features into as many features of an operand.
  Array Transform(const Array& x, const FeaturePlaces& features,
                  absl::FunctionRef<void(Tiles in, Operand out)> kernel) {
    const Tiles in = executor_.Allocate(in_, features.padded);
    Write(x, features, Format::kFp32, AsFp32Operand(in));
    const Operand out = NewOperand(out_, features.padded);
    kernel(in, out);
    return Read(out, features, format_, x.shape);
  }

  Operand NewOperand(Buffer& buffer, int features) const {
    return executor_.Allocate<Word>(buffer,
                                    features / FeaturesPerLane(format_));
  }

  void Write(const Array& x, const FeaturePlaces& features, Format format,
             Operand to) const {
    const bool pairs = FeaturesPerLane(format) == 2;
    std::vector<float> padded(features.padded);
    const float* value = x.values.data();
    for (int token = 0; token < batch_.tokens(); ++token) {
      for (const int place : features.places) padded[place] = *value++;
      for (int row = 0; row < features.padded / FeaturesPerLane(format);
           ++row) {
        to.At(token, row) =
            pairs ? PackBf16Pair(padded[2 * row], padded[2 * row + 1])
                  : Word{padded[row]};
      }
    }
  }

  Array Read(Operand from, const FeaturePlaces& features, Format format,
             std::vector<int64_t> shape) const {
    Array y(std::move(shape));
    float* value = y.values.data();
    for (int token = 0; token < batch_.tokens(); ++token) {
      for (const int place : features.places) {
        *value++ = FeatureInWord(
            from.At(token, place / FeaturesPerLane(format)), place, format);
      }
    }
    return y;
  }

  const Format format_;
  Executor& executor_;
  const Kernels& kernels_;
  const int vectors_;
  Batch batch_;
  Buffer in_;
  Buffer out_;
};

}  // namespace

Array RunOperator(Operator op, const Arrays& inputs, Format format,
                  Executor& executor) {
  const Array& x = inputs.at(op == Operator::kAttention ? "query" : "x");
  SingleOperator single(x.shape[0], format, executor);
  switch (op) {
    case Operator::kLinear:
      return single.Linear(x, inputs.at("weight"), inputs.at("bias"));
    case Operator::kLayerNorm:
      return single.LayerNorm(
          x, {inputs.at("weight").values, inputs.at("bias").values,
              inputs.at("epsilon").values[0]});
    case Operator::kGelu:
      return single.Gelu(x);
    case Operator::kRotary:
      return single.Rotary(x, inputs.at("inv_freq"));
    case Operator::kAttention:
      break;
  }
  return single.Attention(x, inputs.at("key"), inputs.at("value"));
}

}  // namespace esmark::internal::cpu
