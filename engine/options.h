#ifndef ESMARK_ENGINE_OPTIONS_H_
#define ESMARK_ENGINE_OPTIONS_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/kernels/precision.h"

namespace esmark {

struct EngineOptions {
  Precision precision = Precision::kFp32;

  // "fast", or "reference" for plain ATen operators. Where there is no fast
  // backend for a family, the reference one runs.
  std::string backend = "fast";

  std::string device = "cpu";

  // Zero is one for each core that the affinity mask and the CPU quota allow.
  int threads = 0;

  // For the fast CPU backend, such as "avx2". Empty is the machine's best.
  std::string isa;

  // The most tokens that share a batch; a longer sequence runs alone. Zero
  // suits the device and the number of threads.
  int batch_tokens = 0;

  // Replaces `device`. It is a device, "auto", "balanced", "sequential", a JSON
  // object as accelerate writes it, or the path of a file that holds one.
  std::string device_map;

  // What an automatic map may fill, such as "0=10GiB,cpu=30GB".
  std::string max_memory;

  // Refuses a class that cannot be split. Without a map, it means "balanced".
  bool model_parallel = false;

  // If set, tensors that the checkpoint lacks are initialised from this seed.
  // Otherwise each is an error.
  std::optional<uint64_t> init_missing;

  // A class of transformers and a classifier's labels, in place of
  // config.json's.
  std::string architecture;
  int labels = 0;

  // The path of a LibTorch back end to load, for devices that are not built in.
  std::string plugin;

  // For the fast CPU backend: how long an idle thread spins before it sleeps.
  // Unset bridges the gaps within a forward pass.
  std::optional<std::chrono::microseconds> spin_time;

  // A LibTorch folder, or a Python interpreter that has torch. Only the
  // reference backend and accelerators need it, and a process can load only
  // one. Empty keeps the process's earlier choice. The default is the LibTorch
  // that came with the program, or else that of $ESMARK_PYTHON or python3.
  std::string libtorch;

  // On the CPU: reads each block's weights when a forward pass
  // reaches it, and keeps none. The outputs have the same bits. It suits a job
  // of one batch, which then needs far less memory; every further pass pays for
  // loading again. If the checkpoint is rewritten, further passes fail.
  bool stream_weights = false;

  // Whether to hash the weights for LoadReport. That reads them once more,
  // unless the hash is cached. A pinned model is always hashed, and checked.
  bool hash_weights = false;

  // Without its head, a model gives no logits, and the checkpoint need not have
  // one.
  bool load_head = true;

  // The folder of a PEFT LoRA adapter, which is merged as the model loads. The
  // model may also be such a folder itself, or have an adapter beside it.
  std::string adapter;
};

inline constexpr int kMaxThreads = 1024;

}  // namespace esmark

#endif  // ESMARK_ENGINE_OPTIONS_H_
