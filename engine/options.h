// The options of Engine::Load(). The defaults run a model in fp32 on the CPU.
//
// Example:
//
//   EngineOptions options;
//   options.precision = Precision::kBf16;
//   options.threads = 8;
//   ABSL_ASSIGN_OR_RETURN(Engine engine, Engine::Load("esm2-650m", options));
//
// EngineOptions is plain data. Engine::Load() copies it and reports any invalid
// value.

#ifndef ESMARK_ENGINE_OPTIONS_H_
#define ESMARK_ENGINE_OPTIONS_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/kernels/precision.h"

namespace esmark {

struct EngineOptions {
  // The numeric precision. The engine uses the fastest arithmetic that stays
  // within this precision's error budget.
  Precision precision = Precision::kFp32;

  // Either "fast" for the optimized kernels, or "reference" for plain ATen
  // operators. A model family that has no fast backend runs on the reference
  // one.
  std::string backend = "fast";

  // The device to run on, such as "cpu" or "cuda:0". See docs/devices.md.
  std::string device = "cpu";

  // The number of threads for each request, up to kMaxThreads. Zero means one
  // for each core that the affinity mask and the CPU quota allow.
  int threads = 0;

  // The instruction set of the fast CPU backend, such as "avx2". Empty means
  // the best one that the machine has.
  std::string isa;

  // The maximum number of tokens in a batch; a longer sequence runs alone. Zero
  // chooses a size that suits the device and the number of threads.
  int batch_tokens = 0;

  // Places the model's parts on devices, and overrides `device`. The value is a
  // device, "auto", "balanced", "sequential", a JSON object in the format of
  // Hugging Face accelerate, or the path of a file that holds such an object.
  std::string device_map;

  // How much memory an automatic device map may use on each device, such as
  // "0=10GiB,cpu=30GB".
  std::string max_memory;

  // If true, loading fails for a model class that cannot be split across
  // devices, and an empty `device_map` means "balanced".
  bool model_parallel = false;

  // If set, tensors that the checkpoint lacks are initialised from this seed.
  // Otherwise each is an error.
  std::optional<uint64_t> init_missing;

  // These override config.json: the name of a model class of transformers, and
  // a classifier's number of labels.
  std::string architecture;
  int labels = 0;

  // The path of a LibTorch back end to load, for devices that are not built in.
  std::string plugin;

  // How long an idle thread of the fast CPU backend spins before it sleeps. The
  // default is long enough to bridge the gaps within a forward pass.
  std::optional<std::chrono::microseconds> spin_time;

  // Where to find LibTorch: its folder, or a Python interpreter that has torch.
  // Only the reference backend and accelerators need LibTorch, and a process
  // can load only one. Empty keeps the process's earlier choice. The default is
  // the LibTorch that came with the program, or else that of $ESMARK_PYTHON or
  // python3.
  std::string libtorch;

  // If true, the CPU backend reads each block's weights when a forward pass
  // reaches it, and does not keep them. The outputs are bit-identical. This
  // suits a job of one batch, which then needs far less memory, but every
  // further pass loads the weights again. If the checkpoint is rewritten,
  // further passes fail.
  bool stream_weights = false;

  // Whether to hash the weights for LoadReport. That reads them once more,
  // unless the hash is cached. A pinned model (one whose hash esmark knows) is
  // always hashed and verified.
  bool hash_weights = false;

  // Whether to load the model's output head. If false, the model computes no
  // logits, and the checkpoint need not contain a head.
  bool load_head = true;

  // The folder of a PEFT LoRA adapter, which is merged into the weights as they
  // load. Alternatively, the model given to Engine::Load() may itself be such a
  // folder, or have an adapter beside its files.
  std::string adapter;
};

inline constexpr int kMaxThreads = 1024;

}  // namespace esmark

#endif  // ESMARK_ENGINE_OPTIONS_H_
