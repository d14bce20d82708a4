// What every backend offers. A Backend turns weights into blocks, which never
// change afterwards and which all requests share. Whatever a request writes is
// in a Workspace of its own.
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

namespace esmark {

// A residual stream on its way from one workspace to another. It stays on its
// device and in its dtype until the receiver needs it otherwise.
class ExportedStream {
 public:
  virtual ~ExportedStream() = default;

  virtual Array ToArray() const = 0;  // [tokens, width]
  virtual void KeepRows(absl::Span<const int> rows) = 0;
};

// The operators that can be run alone, so that each can be checked.
enum class Operator { kLinear, kLayerNorm, kGelu, kRotary, kAttention };

// The buffers and threads of one request. Use it from one thread at a time.
class Workspace {
 public:
  virtual ~Workspace() = default;

  // Directs the blocks at `batch`, which must live while they run.
  virtual void Begin(const Batch& batch) = 0;

  // [tokens, width], between any two blocks.
  virtual Array ReadStream() = 0;

  // [sequences, width]: the stream's mean over each sequence, without its first
  // and last token. Returns nothing if reading the whole stream is as quick.
  virtual std::optional<Array> ReadMeans() { return std::nullopt; }

  // [tokens, logits], after a head.
  virtual Array ReadLogits() = 0;

  virtual std::unique_ptr<ExportedStream> ExportStream() = 0;
  virtual void ImportStream(const ExportedStream& stream) = 0;

  // Takes an encoder's output for `batch`, which must live while the decoder
  // runs. A backend that refuses a decoder's blocks never gets this call.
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

  // [residues, residues]: what has been summed since Begin(), or its transpose.
  // Call it at most once for each sequence, and only if something was summed.
  virtual Array TakeContactSum(int sequence) = 0;

  // How many of the operations that ModelCost counts were not done since the
  // last call, because their results were already known.
  virtual double TakeSkippedOperations() { return 0; }

  // `inputs` have the names and shapes that RunNamedOperator() checks.
  virtual Array RunOperator(Operator op, const Arrays& inputs) = 0;
};

// Runs one block on the residual stream in a workspace, which must come from
// the backend that prepared the block. Several threads may call it at once.
using Block = absl::AnyInvocable<void(Workspace&) const>;

// The note in which a backend lists the kernels that gave wrong values when it
// checked them, and that it therefore does not use.
inline constexpr char kWrongKernelsNote[] = "wrong_kernels";

// A device and a precision. Its const methods are thread-safe.
class Backend {
 public:
  virtual ~Backend() = default;

  // Copies the weights of `spec`, on the threads of `workspace`. Returns
  // Unimplemented if `spec` asks for anything that this backend does not do.
  // The block must not outlive the backend.
  virtual absl::StatusOr<Block> Prepare(const BlockSpec& spec,
                                        Workspace& workspace) = 0;

  // Whether Prepare() is thread-safe and keeps no weights itself, and so may be
  // called by any request, between two of its blocks.
  virtual bool CanPrepareWhileRunning() const { return false; }

  // The workspace must not outlive the backend.
  virtual std::unique_ptr<Workspace> NewWorkspace() const = 0;

  // Every use of a block or a workspace happens within `work`. A backend may
  // set up the thread for it, and turn its own exceptions into statuses.
  virtual absl::Status Guard(absl::FunctionRef<absl::Status()> work) const {
    return work();
  }

  // What really runs, for the records: such as the instruction set.
  virtual std::map<std::string, std::string> notes() const = 0;
};

}  // namespace esmark

#endif  // ESMARK_ENGINE_KERNELS_BACKEND_H_
