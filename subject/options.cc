#include "subject/options.h"

#include <cstdint>
#include <string>

#include "CLI/CLI.hpp"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/models/config_reader.h"
#include "engine/module/loader.h"

namespace esmark::internal {
namespace {

// Rewrites a whole number without leading zeros, since CLI11 would read 010 as
// octal.
std::string Decimal(const std::string& text) {
  uint64_t value = 0;
  if (!absl::SimpleAtoi(text, &value))
    throw CLI::ValidationError(text + " is not a whole number, or is negative");
  return absl::StrCat(value);
}

// Maps spellings such as "CPU" and "cpu:0" to "cpu", the only name that plans
// and results use for the CPU.
std::string CpuByOneName(const std::string& device) {
  const std::string name =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(device));
  uint32_t index = 0;
  const bool is_cpu =
      name == "cpu" ||
      (name.starts_with("cpu:") && absl::SimpleAtoi(name.substr(4), &index));
  return is_cpu ? "cpu" : device;
}

}  // namespace

void AddEngineFlags(CLI::App& app, std::string& model, EngineOptions& options) {
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("--model", model,
                 "esm2-8m (default), esm2-35m, esm2-150m, esm2-650m and so on, "
                 "a hub id, or a folder");
  app.add_option_function<std::string>(
         "--adapter",
         [&app, &model, &options](const std::string& folder) {
           options.adapter = folder;
           if (app.count("--model") == 0) model = folder;
         },
         "A PEFT LoRA adapter to merge at load. Without --model, its base is "
         "the one that it names")
      ->group(kLoadingFlags)
      ->check(CLI::ExistingDirectory)
      ->type_name("FOLDER");
  app.add_option_function<std::string>(
         "--precision",
         [&options](const std::string& name) {
           options.precision = *ParsePrecision(name);
         },
         "The numeric precision. A lower one is faster and less exact. "
         "Default: fp32")
      ->transform(CLI::IsMember({"fp32", "tf32", "fp16", "bf16", "int8", "fp8"},
                                CLI::ignore_case));
  app.add_option("--backend", options.backend,
                 "What esmark's engine computes with. reference is plain "
                 "LibTorch operators. Default: fast")
      ->group(kHardwareFlags)
      ->transform(CLI::IsMember({"fast", "reference"}, CLI::ignore_case));
  app.add_option("--device", options.device,
                 "Such as cpu (default), cuda:0 or mps. qualify, conform and "
                 "bench also take a list, or all")
      ->transform(CpuByOneName);
  app.add_option("--threads", options.threads,
                 "Default: one for each usable core")
      ->check(CLI::Range(1, kMaxThreads));
  app.add_option("--isa", options.isa,
                 "An instruction set, such as avx2, for the engine, and as "
                 "a cap for other subjects. Default: the best")
      ->group(kHardwareFlags);
  app.add_option("--libtorch", options.libtorch,
                 "A LibTorch folder, or a Python that has torch. Default: the "
                 "LibTorch that came with esmark, or else Python's")
      ->group(kHardwareFlags)
      ->type_name("PATH");
  app.add_option(
         "--plugin", options.plugin,
         "A LibTorch back end to load, for devices that are not built in")
      ->type_name("FILE")
      ->group(kHardwareFlags);
  app.add_option(
         "--device-map", options.device_map,
         "A device, auto, balanced, sequential, a JSON map, or a file with one")
      ->type_name("MAP")
      ->group(kLoadingFlags)
      ->excludes("--device");
  app.add_option("--max-memory", options.max_memory,
                 "What an automatic map may fill, such as 0=10GiB,cpu=30GB")
      ->type_name("LIMITS")
      ->group(kLoadingFlags);
  app.add_flag("--model-parallel", options.model_parallel,
               "Split the model over devices; balanced, without a map")
      ->group(kLoadingFlags)
      ->excludes("--device");
  app.add_option(
         "--init-missing", options.init_missing,
         "Initialise the tensors that the checkpoint lacks, from this seed")
      ->group(kLoadingFlags)
      ->type_name("SEED")
      ->transform(Decimal);
}

void AddHeadFlags(CLI::App& app, EngineOptions& options) {
  app.add_option("--architecture", options.architecture,
                 "A class of transformers. Default: that of config.json");
  app.add_option("--labels", options.labels,
                 "The labels of a classifier. Default: those of config.json")
      ->transform(Decimal)
      ->check(CLI::Range(1, ConfigReader::kMaxVocabulary));
}

void AddSubjectFlags(CLI::App& app, SubjectOptions& options) {
  AddEngineFlags(app, options.model, options.engine);
  app.add_flag("--random-weights", options.random_weights,
               "Download nothing, and give seeded weights to the shape of "
               "--model, from esm2-8m to esm2-15b or from esmc-300m to "
               "esmc-6b. The verdict says so")
      ->group(kLoadingFlags);
  app.add_option("--subject", options.subject,
                 "Test another implementation: transformers, "
                 "transformers_compiled, openvino, "
                 "onnxruntime, or cmd:LINE");
  app.add_option(
         "--python", options.python,
         "The Python that runs adapters, and whose torch is used if "
         "esmark has no LibTorch. Default: $ESMARK_PYTHON, or else python3")
      ->envname("ESMARK_PYTHON");
  app.add_option(
         "--timeout", options.timeout,
         "Seconds allowed for each request. Default: scaled to the work")
      ->type_name("SECONDS")
      ->group(kHardwareFlags)
      ->check(CLI::Range(0.01, 1e7));
}

absl::Status SelectLibTorchOf(const SubjectOptions& options) {
  SetFallbackPython(options.python);
  return SelectLibTorch(options.engine.libtorch);
}

}  // namespace esmark::internal
