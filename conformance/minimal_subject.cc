// The engine's forward pass on the fast CPU backend, as a subject that needs no
// libraries but abseil and Highway. tools/arm/test_neon.py cross-compiles it.
// It loads only a model.safetensors in which every tensor has its usual name.

#include <algorithm>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "base/files/file.h"
#include "base/files/mapped_file.h"
#include "base/text/json.h"
#include "engine/checkpoint/safetensors.h"
#include "engine/checkpoint/tensor_reader.h"
#include "engine/kernels/cpu/backend.h"
#include "engine/kernels/named_operators.h"
#include "engine/load/config.h"
#include "engine/runtime/forward.h"

namespace esmark::internal::conformance {
namespace {

// Any failed status throws an exception, which ends the program.
class MinimalSubject {
 public:
  Json Answer(const Json& request) {
    if (request.at("op") == "load") return Load(request);
    const Arrays outputs =
        request.at("op") == "run" ? Run(request) : RunOperator(request);
    const bool written =
        WriteFileAtomically(request.at("out"), EncodeArrays(outputs)).ok();
    return {{"ok", written}};
  }

 private:
  Json Load(const Json& request) {
    const std::filesystem::path folder = request.at("model");
    const ModelPlan plan = ReadPlan(folder).value();
    const auto file = MappedFile::Open(folder / "model.safetensors").value();
    const TensorViews views = ParseSafetensors(file->bytes()).value();
    const Precision precision =
        ParsePrecision(TextOf(request.at("precision"))).value();
    Backend& backend = *model_.backends.emplace_back(
        cpu::NewCheckedBackend(cpu::AvailableIsas(), precision,
                               request.at("threads"))
            .value());
    workspaces_.push_back(backend.NewWorkspace());
    model_.description = plan.description;
    TensorReader reader(/*threads=*/1);
    const auto read = [&](const TensorSpec& spec) {
      const bool stored = views.contains(spec.name);
      return reader.Read({views.at(stored ? spec.name : spec.TieKey()), file});
    };
    for (const BlockPlan& block : plan.blocks) {
      model_.blocks.push_back(
          {.run =
               backend.Prepare(block.assemble(read), *workspaces_[0]).value(),
           .ends_layer = block.ends_layer,
           .stage = block.stage});
    }
    return {{"ok", true},
            {"protocol", 1},
            {"name", "minimal_subject"},
            {"version", "1"},
            {"supports", Json::array({"layers", "operators"})},
            {"notes", backend.notes()}};
  }

  Arrays Run(const Json& request) {
    Batch batch;
    std::vector<Outputs> outputs;
    for (const Json& ids : request.at("ids")) {
      batch.Add(ids.get<std::vector<int32_t>>());
      Outputs& own = outputs.emplace_back();
      for (const Json& name : request.at("want")) {
        const auto output =
            static_cast<Output>(std::ranges::find(kOutputNames, TextOf(name)) -
                                kOutputNames.begin());
        own[output] =
            Array(OutputShape(output, model_.description, std::ssize(ids)));
      }
    }
    BlockSeconds seconds;
    Forward(model_, workspaces_, batch, {}, absl::MakeSpan(outputs), seconds);
    Arrays arrays;
    for (int i = 0; i < batch.sequences(); ++i) {
      for (auto& [output, array] : outputs[i])
        arrays[absl::StrCat(Name(output), ".", i)] = std::move(array);
    }
    return arrays;
  }

  Arrays RunOperator(const Json& request) {
    const Arrays inputs = ReadArrays(request.at("in")).value();
    return {{"y", RunNamedOperator(*workspaces_[0], TextOf(request.at("name")),
                                   inputs)
                      .value()}};
  }

  LoadedModel model_;
  Workspaces workspaces_;
};

}  // namespace
}  // namespace esmark::internal::conformance

int main() try {
  esmark::internal::conformance::MinimalSubject subject;
  for (std::string line; std::getline(std::cin, line);) {
    const auto request = esmark::internal::Json::parse(line);
    esmark::internal::Json reply = subject.Answer(request);
    reply["id"] = request.at("id");
    std::cout << reply << "\n" << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
