#include "engine/checkpoint/torch_file.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status.h"
#include "engine/checkpoint/pickle.h"
#include "engine/checkpoint/zip_records.h"

namespace esmark::internal {
namespace {

using Kind = PickleValue::Kind;

constexpr std::string_view kZipStart = "PK\3\4";
constexpr std::string_view kLegacyStart =
    "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
constexpr size_t kMaxDimensions = 16;
constexpr size_t kMaxNameBytes = 1024;

absl::Status Damaged() {
  return absl::InvalidArgumentError("its record is damaged");
}

// Returns the safetensors dtype for a torch storage class, or "" for any other
// name.
std::string_view DtypeOf(std::string_view storage_class) {
  constexpr auto kDtypes =
      std::to_array<std::pair<std::string_view, std::string_view>>({
          {"DoubleStorage", "F64"},
          {"FloatStorage", "F32"},
          {"HalfStorage", "F16"},
          {"BFloat16Storage", "BF16"},
          {"LongStorage", "I64"},
          {"IntStorage", "I32"},
          {"ShortStorage", "I16"},
          {"CharStorage", "I8"},
          {"ByteStorage", "U8"},
          {"BoolStorage", "BOOL"},
      });
  if (!absl::ConsumePrefix(&storage_class, "torch.") &&
      !absl::ConsumePrefix(&storage_class, "torch\n"))
    return "";
  for (const auto& [name, dtype] : kDtypes) {
    if (name == storage_class) return dtype;
  }
  return "";
}

absl::Status CheckGlobal(std::string_view name) {
  if (name == "collections.OrderedDict" ||
      name == "torch._utils._rebuild_tensor_v2" ||
      name == "torch._utils._rebuild_parameter" || !DtypeOf(name).empty()) {
    return absl::OkStatus();
  }
  if (name == "argparse.Namespace") {
    return absl::InvalidArgumentError(
        "this looks like a checkpoint of fair-esm; use the same model from the "
        "hub, such as facebook/esm2_t33_650M_UR50D");
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "its pickle names ", absl::CHexEscape(name),
      ", which is not allowed: only tensors are read, and nothing is run"));
}

// The fields of a persistent id.
struct Storage {
  std::string_view dtype;
  std::string_view key;
};

absl::StatusOr<Storage> StorageOf(const Pickle& pickle, const PickleValue& id) {
  const Storage storage = {DtypeOf(pickle.Item(id, 1).text),
                           pickle.Item(id, 2).text};
  // The sixth field is obsolete and must be None or absent. It used to make one
  // storage a view of another.
  if (id.kind != Kind::kPersistentId || storage.dtype.empty() ||
      storage.key.size() > kMaxNameBytes ||
      pickle.Item(id, 5).kind != Kind::kOther) {
    return Damaged();
  }
  return storage;
}

absl::StatusOr<std::vector<int64_t>> Sizes(const Pickle& pickle,
                                           const PickleValue& tuple) {
  if (tuple.kind != Kind::kSequence || tuple.items.size() > kMaxDimensions)
    return Damaged();
  std::vector<int64_t> sizes;
  for (const int item : tuple.items) {
    const PickleValue& size = pickle.values[item];
    if (size.kind != Kind::kInteger || size.integer < 0) return Damaged();
    sizes.push_back(size.integer);
  }
  return sizes;
}

// Narrows `view.bytes` from a whole storage to what the view reaches.
absl::Status Narrow(int64_t offset, TensorView& view) {
  const int64_t size = BytesPerElement(view.dtype);
  const int64_t room = std::ssize(view.bytes) / size - offset;
  if (std::ranges::count(view.shape, 0) > 0) {
    view = {view.dtype, view.shape};
    return absl::OkStatus();
  }
  int64_t count = 1;
  int64_t reach = 1;
  bool row_major = true;
  for (size_t i = view.shape.size(); i-- > 0;) {
    row_major &= view.shape[i] == 1 || view.strides[i] == count;
    int64_t span = 0;
    if (__builtin_mul_overflow(view.shape[i] - 1, view.strides[i], &span) ||
        __builtin_add_overflow(reach, span, &reach) ||
        __builtin_mul_overflow(count, view.shape[i], &count)) {
      return Damaged();
    }
  }
  // `count` is checked too, because strides that repeat elements would let a
  // small file expand to fill the memory.
  if (std::max(reach, count) > room)
    return absl::InvalidArgumentError("it is larger than its storage");
  view.bytes = view.bytes.substr(offset * size, reach * size);
  if (row_major) view.strides.clear();
  return absl::OkStatus();
}

using FindStorage =
    absl::FunctionRef<absl::StatusOr<std::string_view>(std::string_view key)>;

absl::StatusOr<TensorView> ViewOf(const Pickle& pickle,
                                  const PickleValue& value, FindStorage find) {
  const PickleValue& call = value.text == "torch._utils\n_rebuild_parameter"
                                ? pickle.Item(value, 0)
                                : value;
  if (call.kind != Kind::kCall ||
      call.text != "torch._utils\n_rebuild_tensor_v2") {
    return absl::InvalidArgumentError(
        "it is no tensor; the file must hold a state_dict and nothing around "
        "it");
  }
  ABSL_ASSIGN_OR_RETURN(const Storage storage,
                        StorageOf(pickle, pickle.Item(call, 0)));
  TensorView view = {std::string(storage.dtype)};
  ABSL_ASSIGN_OR_RETURN(view.bytes, find(storage.key));
  ABSL_ASSIGN_OR_RETURN(view.shape, Sizes(pickle, pickle.Item(call, 2)));
  ABSL_ASSIGN_OR_RETURN(view.strides, Sizes(pickle, pickle.Item(call, 3)));
  const PickleValue& offset = pickle.Item(call, 1);
  if (offset.kind != Kind::kInteger || offset.integer < 0 ||
      view.shape.size() != view.strides.size())
    return Damaged();
  ABSL_RETURN_IF_ERROR(Narrow(offset.integer, view));
  return view;
}

absl::StatusOr<TensorViews> ViewsOf(const Pickle& pickle, FindStorage find) {
  const PickleValue& root = pickle.values[pickle.root];
  if (root.kind != Kind::kDictionary)
    return absl::InvalidArgumentError("it holds no dictionary of tensors");
  TensorViews views;
  for (size_t i = 0; i < root.items.size(); i += 2) {
    const PickleValue& key = pickle.Item(root, i);
    if (key.kind != Kind::kText || key.text.size() > kMaxNameBytes)
      return absl::InvalidArgumentError("a key is not a tensor's name");
    const std::string name(key.text);
    if (views.contains(name))
      return absl::InvalidArgumentError(
          absl::StrCat("it has tensor ", name, " twice"));
    ABSL_ASSIGN_OR_RETURN(
        views[name],
        WithContext("tensor " + name,
                    ViewOf(pickle, pickle.Item(root, i + 1), find)));
  }
  return views;
}

// torch.save puts every record in one folder, which it names after the file.
absl::StatusOr<std::string> FolderOfRecords(const ZipRecords& records) {
  std::vector<std::string> folders;
  for (const auto& [path, bytes] : records) {
    const std::string folder = path.substr(0, path.find('/') + 1);
    if (path == folder + "data.pkl") folders.push_back(folder);
  }
  if (folders.size() == 1) return folders.front();
  return absl::InvalidArgumentError(
      "torch.save did not write this archive: it must have one data.pkl");
}

absl::StatusOr<TensorViews> ParseArchive(std::string_view file) {
  ABSL_ASSIGN_OR_RETURN(const ZipRecords records, ListZipRecords(file));
  ABSL_ASSIGN_OR_RETURN(const std::string folder, FolderOfRecords(records));
  const auto record =
      [&](const std::string& name) -> absl::StatusOr<std::string_view> {
    const auto found = records.find(folder + name);
    if (found != records.end()) return found->second;
    return absl::InvalidArgumentError("the archive has no " + name);
  };
  if (record("byteorder").value_or("little") != "little")
    return absl::InvalidArgumentError("its numbers are big-endian");
  ABSL_ASSIGN_OR_RETURN(std::string_view bytes, record("data.pkl"));
  ABSL_ASSIGN_OR_RETURN(const Pickle pickle, ConsumePickle(bytes, CheckGlobal));
  return ViewsOf(pickle, [&](std::string_view key) {
    return record(absl::StrCat("data/", key));
  });
}

// Parses the format from before PyTorch 1.6. It starts with five pickles: the
// magic number, a version, system information, the saved object, and the keys
// of its storages. Each storage follows, as an element count and then the
// elements.
absl::StatusOr<TensorViews> ParseLegacy(std::string_view rest) {
  std::array<Pickle, 5> pickles;
  for (Pickle& pickle : pickles) {
    ABSL_ASSIGN_OR_RETURN(pickle, ConsumePickle(rest, CheckGlobal));
  }
  const auto& [magic, version, system, object, keys] = pickles;
  absl::flat_hash_map<std::string_view, int> element_bytes;
  for (const PickleValue& value : object.values) {
    if (value.kind != Kind::kPersistentId) continue;
    ABSL_ASSIGN_OR_RETURN(const Storage storage,
                          WithContext("a storage", StorageOf(object, value)));
    element_bytes[storage.key] = BytesPerElement(storage.dtype);
  }
  absl::flat_hash_map<std::string_view, std::string_view> storages;
  for (const int item : keys.values[keys.root].items) {
    const std::string_view key =
        keys.values[item].text.substr(0, kMaxNameBytes);
    const size_t size = element_bytes[key];
    uint64_t count = 0;
    rest.remove_prefix(
        rest.copy(reinterpret_cast<char*>(&count), sizeof(count)));
    if (size == 0 || count > rest.size() / size)
      return absl::InvalidArgumentError("it is truncated or damaged");
    storages[key] = rest.substr(0, count * size);
    rest.remove_prefix(count * size);
  }
  return ViewsOf(object, [&](std::string_view key) { return storages[key]; });
}

}  // namespace

absl::StatusOr<TensorViews> ParseTorchFile(std::string_view file) {
  if (file.starts_with(kZipStart)) return ParseArchive(file);
  if (file.starts_with(kLegacyStart)) return ParseLegacy(file);
  return absl::InvalidArgumentError("torch.save did not write this file");
}

}  // namespace esmark::internal
