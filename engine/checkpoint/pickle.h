// Reads Python's pickles as inert data. Nothing is imported and nothing is
// called: a call is only recorded, for the reader to interpret.

#ifndef ESMARK_ENGINE_CHECKPOINT_PICKLE_H_
#define ESMARK_ENGINE_CHECKPOINT_PICKLE_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark::internal {

// One object in a pickle. It refers to other objects by their index in
// Pickle::values, so neither deep nesting nor a cycle can overflow the stack.
struct PickleValue {
  enum class Kind {
    kOther,  // None, a float, or an integer of over 64 bits.
    kInteger,
    kText,
    kSequence,      // A tuple or a list.
    kDictionary,    // `items` are keys and values in turn.
    kGlobal,        // `text` is the module, a line feed, and the name.
    kCall,          // `text` is what was called, and `items` its arguments.
    kPersistentId,  // `items` are its fields.
  };

  Kind kind = Kind::kOther;
  int64_t integer = 0;
  std::string_view text;
  std::vector<int> items;
};

struct Pickle {
  // Returns a value of kind kOther if there is no such item.
  const PickleValue& Item(const PickleValue& parent, size_t index) const {
    return values[index < parent.items.size() ? parent.items[index] : 0];
  }

  std::vector<PickleValue> values = {{}};
  int root = 0;
};

// The most instructions that a pickle may have. This is enough for over 50,000
// tensors.
inline constexpr size_t kMaxPickleSteps = 2'000'000;

// Reads one pickle of protocol 2 and removes it from the front of `bytes`. The
// result points into those bytes, so they must outlive it. `check_global` is
// called with each global, as "module.name", and can reject it by returning an
// error. A malformed pickle is InvalidArgument.
absl::StatusOr<Pickle> ConsumePickle(
    std::string_view& bytes,
    absl::FunctionRef<absl::Status(std::string_view)> check_global);

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_CHECKPOINT_PICKLE_H_
