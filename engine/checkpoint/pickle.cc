#include "engine/checkpoint/pickle.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace esmark::internal {
namespace {

using Kind = PickleValue::Kind;

// The pickle opcodes that torch.save writes for a dictionary of tensors.
enum class Opcode : uint8_t {
  kMark = '(',
  kEmptyTuple = ')',
  kStop = '.',
  kFloat = 'G',
  kInt4 = 'J',
  kInt1 = 'K',
  kInt2 = 'M',
  kNone = 'N',
  kPersistentId = 'Q',
  kReduce = 'R',
  kShortString = 'U',
  kUnicode = 'X',
  kEmptyList = ']',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kAppends = 'e',
  kGet1 = 'h',
  kGet4 = 'j',
  kPut1 = 'q',
  kPut4 = 'r',
  kSetItem = 's',
  kTuple = 't',
  kSetItems = 'u',
  kEmptyDictionary = '}',
  kProtocol = 0x80,
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kTrue = 0x88,
  kFalse = 0x89,
  kLong = 0x8a,
};

// No allowed call takes more arguments than this. The limit matters because
// each call copies its arguments.
constexpr size_t kMaxArguments = 8;

class Unpickler {
 public:
  Unpickler(std::string_view& bytes,
            absl::FunctionRef<absl::Status(std::string_view)> check_global)
      : bytes_(bytes), check_global_(check_global) {}

  absl::StatusOr<Pickle> Run() && {
    for (size_t steps = 0; status_.ok(); ++steps) {
      if (steps == kMaxPickleSteps)
        Fail(absl::StrCat("has over ", kMaxPickleSteps, " instructions"));
      const auto opcode = static_cast<Opcode>(Take<uint8_t>());
      if (opcode == Opcode::kStop) break;
      Step(opcode);
    }
    pickle_.root = Pop();
    ABSL_RETURN_IF_ERROR(status_);
    return std::move(pickle_);
  }

 private:
  // Records the first error. The rest of the current instruction still runs, on
  // harmless placeholder values.
  void Fail(std::string_view cause) {
    status_.Update(
        absl::InvalidArgumentError(absl::StrCat("its pickle ", cause)));
  }

  std::string_view TakeBytes(size_t count) {
    if (count > bytes_.size()) Fail("is truncated");
    const std::string_view taken = bytes_.substr(0, count);
    bytes_.remove_prefix(taken.size());
    return taken;
  }

  template <typename Integer>
  Integer Take() {
    Integer value = 0;
    std::ranges::copy(TakeBytes(sizeof(value)),
                      reinterpret_cast<char*>(&value));
    return value;
  }

  void Push(PickleValue value) {
    stack_.push_back(static_cast<int>(pickle_.values.size()));
    pickle_.values.push_back(std::move(value));
  }

  std::vector<int> Pop(size_t count) {
    if (count > stack_.size()) {
      Fail("is damaged");
      return std::vector<int>(std::min<size_t>(count, 3));
    }
    std::vector<int> items(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  int Pop() { return Pop(1).front(); }
  int Top() { return stack_.emplace_back(Pop()); }

  std::vector<int> PopToMark() {
    if (marks_.empty()) {
      Fail("is damaged");
      return {};
    }
    const size_t mark = marks_.back();
    marks_.pop_back();
    return Pop(stack_.size() - mark);
  }

  void Extend(Kind kind, const std::vector<int>& items) {
    PickleValue& container = pickle_.values[Top()];
    if (container.kind != kind) return Fail("is damaged");
    container.items.insert(container.items.end(), items.begin(), items.end());
  }

  std::vector<int> PopArguments() {
    const PickleValue& tuple = pickle_.values[Pop()];
    if (tuple.kind == Kind::kSequence && tuple.items.size() <= kMaxArguments)
      return tuple.items;
    Fail("is damaged");
    return {};
  }

  void Global() {
    const size_t end = bytes_.find('\n', bytes_.find('\n') + 1);
    const std::string_view name = TakeBytes(end);
    TakeBytes(1);
    if (!status_.ok()) return;
    status_ =
        check_global_(absl::StrReplaceAll(name.substr(0, 200), {{"\n", "."}}));
    Push({.kind = Kind::kGlobal, .text = name});
  }

  void Reduce() {
    std::vector<int> arguments = PopArguments();
    const PickleValue& callee = pickle_.values[Pop()];
    if (callee.kind != Kind::kGlobal) return Fail("is damaged");
    if (callee.text == "collections\nOrderedDict")
      return Push({Kind::kDictionary});
    Push({.kind = Kind::kCall,
          .text = callee.text,
          .items = std::move(arguments)});
  }

  void Long() {
    const std::string_view digits = TakeBytes(Take<uint8_t>());
    if (digits.size() > sizeof(int64_t)) return Push({});
    int64_t value = !digits.empty() && (digits.back() & 0x80) != 0 ? -1 : 0;
    std::ranges::copy(digits, reinterpret_cast<char*>(&value));
    Push({Kind::kInteger, value});
  }

  void Recall(uint32_t key) {
    const auto found = memo_.find(key);
    if (found == memo_.end()) return Fail("is damaged");
    stack_.push_back(found->second);
  }

  void Step(Opcode opcode) {
    using enum Opcode;
    switch (opcode) {
      case kProtocol:
        if (Take<uint8_t>() > 3)
          Fail("is not of protocol 2, which torch.save writes");
        return;
      case kMark:
        return marks_.push_back(stack_.size());
      case kFloat:
        TakeBytes(sizeof(double));
        [[fallthrough]];
      case kNone:
        return Push({});
      case kTrue:
      case kFalse:
        return Push({Kind::kInteger, opcode == kTrue});
      case kInt1:
        return Push({Kind::kInteger, Take<uint8_t>()});
      case kInt2:
        return Push({Kind::kInteger, Take<uint16_t>()});
      case kInt4:
        return Push({Kind::kInteger, Take<int32_t>()});
      case kLong:
        return Long();
      case kShortString:
        return Push({.kind = Kind::kText, .text = TakeBytes(Take<uint8_t>())});
      case kUnicode:
        return Push({.kind = Kind::kText, .text = TakeBytes(Take<uint32_t>())});
      case kEmptyTuple:
      case kEmptyList:
        return Push({Kind::kSequence});
      case kTuple1:
      case kTuple2:
      case kTuple3:
        return Push({.kind = Kind::kSequence,
                     .items = Pop(1 + static_cast<int>(opcode) -
                                  static_cast<int>(kTuple1))});
      case kTuple:
        return Push({.kind = Kind::kSequence, .items = PopToMark()});
      case kAppend:
        return Extend(Kind::kSequence, Pop(1));
      case kAppends:
        return Extend(Kind::kSequence, PopToMark());
      case kEmptyDictionary:
        return Push({Kind::kDictionary});
      case kSetItem:
        return Extend(Kind::kDictionary, Pop(2));
      case kSetItems:
        return Extend(Kind::kDictionary, PopToMark());
      case kPut1:
      case kPut4:
        memo_[opcode == kPut1 ? Take<uint8_t>() : Take<uint32_t>()] = Top();
        return;
      case kGet1:
      case kGet4:
        return Recall(opcode == kGet1 ? Take<uint8_t>() : Take<uint32_t>());
      case kGlobal:
        return Global();
      case kReduce:
        return Reduce();
      case kBuild:
        Pop();  // An object's attributes, such as a state_dict's `_metadata`.
        return;
      case kPersistentId:
        return Push({.kind = Kind::kPersistentId, .items = PopArguments()});
      default:
        return Fail(
            absl::StrFormat("has instruction 0x%02x, which is not allowed",
                            static_cast<int>(opcode)));
    }
  }

  std::string_view& bytes_;
  const absl::FunctionRef<absl::Status(std::string_view)> check_global_;
  absl::Status status_;
  Pickle pickle_;
  std::vector<int> stack_;
  std::vector<size_t> marks_;
  absl::flat_hash_map<uint32_t, int> memo_;
};

}  // namespace

absl::StatusOr<Pickle> ConsumePickle(
    std::string_view& bytes,
    absl::FunctionRef<absl::Status(std::string_view)> check_global) {
  return Unpickler(bytes, check_global).Run();
}

}  // namespace esmark::internal
