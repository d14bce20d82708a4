// Records where each tensor of a model came from, and which device it is on.

#ifndef ESMARK_ENGINE_LOAD_LOAD_REPORT_H_
#define ESMARK_ENGINE_LOAD_LOAD_REPORT_H_

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace esmark {

struct LoadReport {
  enum class Origin {
    kFile,
    kTied,      // The file holds it under the name of a tensor tied to it.
    kComputed,  // From a formula.
    kSeeded,    // Missing, and initialised from the user's seed.
    kAdapter,   // The adapter holds the whole tensor, as for a classifier.
    kMerged,    // The adapter's low-rank update has been added to it.
  };

  struct Tensor {
    std::string name;  // Its name in transformers.
    std::vector<int64_t> shape;
    Origin origin = Origin::kFile;
    std::string source;  // The name that its values come from, if not `name`.
    std::string device;
  };

  std::vector<std::string> SeededTensors() const {
    std::vector<std::string> names;
    for (const Tensor& tensor : tensors) {
      if (tensor.origin == Origin::kSeeded) names.push_back(tensor.name);
    }
    return names;
  }

  std::vector<std::string> devices;  // In first-seen order.
  int tensor_reads = 0;
  std::vector<Tensor> tensors;
  std::vector<std::string> unused;  // Tensors in the file that are not used.
  std::vector<std::string> warnings;

  std::filesystem::path folder;
  // Hashes of the exact bytes that were loaded. See
  // EngineOptions::hash_weights.
  std::string config_sha256;
  std::string weights_sha256;
  std::string adapter_sha256;  // Set whenever there is an adapter.
};

inline std::string_view Name(LoadReport::Origin origin) {
  constexpr std::array<std::string_view, 6> kNames = {
      "file", "tied", "computed", "seeded", "adapter", "merged"};
  return kNames[static_cast<int>(origin)];
}

}  // namespace esmark

#endif  // ESMARK_ENGINE_LOAD_LOAD_REPORT_H_
