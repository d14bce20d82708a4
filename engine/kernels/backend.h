// The interface that every backend implements. A Backend turns weights into
// blocks, which are immutable and shared by all requests. Everything that a
// request writes is in its own Workspace.
//
// Failures while running, such as a lack of memory, are exceptions. The engine
// turns them into statuses.

#ifndef ESMARK_ENGINE_KERNELS_BACKEND_H_
#define ESMARK_ENGINE_KERNELS_BACKEND_H_

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "base/array.h"
#include "engine/kernels/batch.h"
#include "engine/kernels/blocks.h"

namespace esmark::internal {

// A residual stream that is being moved from one workspace to another. It keeps
// its device and dtype until the receiver needs to convert it.
class ExportedStream {
 public:
  virtual ~ExportedStream() = default;

  virtual Array ToArray() const = 0;  // [tokens, width]
  // Keeps only the tokens at the indices `rows`, in that order.
  virtual void KeepRows(absl::Span<const int> rows) = 0;
};

// The operators that can be run alone, so that each can be checked.
enum class Operator { kLinear, kLayerNorm, kGelu, kRotary, kAttention };

// The buffers and threads of one request. Use it from one thread at a time.
class Workspace {
 public:
  virtual ~Workspace() = default;

  // Starts a forward pass over `batch`, which must stay alive while blocks run.
  virtual void Begin(const Batch& batch) = 0;

  // Returns the residual stream, with shape [tokens, hidden size]. It may be
  // called between any two blocks.
  virtual Array ReadStream() = 0;

  // Returns the stream's mean over each sequence, without its first and last
  // token, with shape [sequences, hidden size]. Returns nullopt if reading the
  // whole stream would be as fast.
  virtual std::optional<Array> ReadMeans() { return std::nullopt; }

  // Returns the logits, with shape [tokens, logits]. A head must have run.
  virtual Array ReadLogits() = 0;

  virtual std::unique_ptr<ExportedStream> ExportStream() = 0;
  virtual void ImportStream(const ExportedStream& stream) = 0;

  // Takes an encoder's output for `batch`, which must stay alive while the
  // decoder runs. A backend that refuses a decoder's blocks never gets this
  // call.
  virtual void ImportEncoderOutput(const ExportedStream& /*output*/,
                                   const Batch& /*batch*/) {
    throw std::logic_error("this backend runs no decoder");
  }

  // Makes the next attention block add its maps to each sequence's contact sum.
  // `weights` has one value for each head, and must live until that block ends.
  //
  // Let A be a head's map without cls and eos, r the row sums of A + A', and t
  // the sum of r. The head adds weight * (A - rr' / 2t). Adding the transpose
  // of that gives ESM's symmetrised map with the average product correction.
  virtual void SumContactsInNextAttention(absl::Span<const float> weights) = 0;

  // Returns the contact sum of `sequence` since Begin(), or its transpose, with
  // shape [residues, residues]. Call it at most once for each sequence, and
  // only if something was summed.
  virtual Array TakeContactSum(int sequence) = 0;

  // Returns how many of the operations that ModelCost counts were skipped since
  // the last call, because their results were already known.
  virtual double TakeSkippedOperations() { return 0; }

  // Runs `op` alone and returns its output. `inputs` must have the names and
  // shapes that RunNamedOperator() checks.
  virtual Array RunOperator(Operator op, const Arrays& inputs) = 0;
};

// Runs one block on the residual stream in a workspace, which must come from
// the backend that prepared the block. Several threads may call it at once.
using Block = absl::AnyInvocable<void(Workspace&) const>;

// The key in Backend::notes() that lists the kernels which failed the backend's
// self-check, and which it therefore does not use.
inline constexpr char kWrongKernelsNote[] = "wrong_kernels";

// Runs blocks on one device at one precision. Its const methods are
// thread-safe.
class Backend {
 public:
  virtual ~Backend() = default;

  // Returns a block that runs `spec`, with its own copy of the weights, made on
  // the threads of `workspace`. Returns Unimplemented if `spec` asks for
  // anything that this backend does not do. The block must not outlive the
  // backend.
  virtual absl::StatusOr<Block> Prepare(const BlockSpec& spec,
                                        Workspace& workspace) = 0;

  // Returns whether any request may call Prepare() between two of its blocks.
  // That requires Prepare() to be thread-safe, and the backend to keep no
  // weights itself.
  virtual bool CanPrepareWhileRunning() const { return false; }

  // The workspace must not outlive the backend.
  virtual std::unique_ptr<Workspace> NewWorkspace() const = 0;

  // Calls `work` and returns its status. Every use of a block or a workspace
  // must happen within such a call, so that a backend can set up the thread and
  // turn its own exceptions into statuses.
  virtual absl::Status Guard(absl::FunctionRef<absl::Status()> work) const {
    return work();
  }

  // Returns what actually runs, such as the instruction set, for the records of
  // a run.
  virtual std::map<std::string, std::string> notes() const = 0;
};

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_KERNELS_BACKEND_H_
