#ifndef ESMARK_ENGINE_KERNELS_BACKEND_H_
#define ESMARK_ENGINE_KERNELS_BACKEND_H_

#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "absl/functional/any_invocable.h"
#include "base/array.h"
#include "engine/kernels/batch.h"
#include "engine/kernels/blocks.h"
#include "engine/kernels/operators.h"

namespace esmark {

// Runs one block on the residual stream of the backend that prepared it.
using Block = absl::AnyInvocable<void() const>;

// Is shown what an attention block attends with: its scaled queries and its
// keys, both turned, as [tokens, heads, head size].
using AttentionSink =
    std::function<void(const at::Tensor& query, const at::Tensor& key)>;

// A device, a precision, and the workspace that holds one batch's residual
// stream. Use it from one thread at a time. As in LibTorch, failures are
// exceptions; Engine converts them.
class Backend {
 public:
  virtual ~Backend() = default;

  // The block may keep tensors of `spec` that own their memory, but none that
  // is a view of a file. It must not outlive this backend.
  virtual Block Prepare(const BlockSpec& spec) = 0;

  // Directs the blocks at `batch`, which must live while they run.
  virtual void Begin(const Batch& batch) = 0;

  // Holds until the next Begin().
  virtual void Watch(AttentionSink sink) = 0;

  // [tokens, width], between any two blocks.
  virtual Array ReadStream() = 0;

  // [sequences, width]: the stream's mean over each sequence, without its first
  // and last token. Empty, unless the backend can do better than to have the
  // whole stream read.
  virtual Array ReadMeans() { return {}; }

  // The same as ReadStream(), to carry it to another backend without a detour
  // through the host.
  virtual at::Tensor ExportStream() = 0;
  virtual void ImportStream(const at::Tensor& stream) = 0;

  // Takes an encoder's output for `batch`, which must live while its decoder
  // runs. Only the reference backend runs those.
  virtual void ImportMemory(const at::Tensor& /*memory*/,
                            const Batch& /*batch*/) {
    throw std::logic_error("this backend runs no decoder");
  }

  // [tokens, logits], after a head.
  virtual Array ReadLogits() = 0;

  virtual const Operators& operators() const = 0;

  // What really runs, for the records: such as the instruction set.
  virtual std::map<std::string, std::string> notes() const = 0;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_BACKEND_H_
