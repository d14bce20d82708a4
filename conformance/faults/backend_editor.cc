#include "conformance/faults/backend_editor.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

namespace esmark {
namespace {

class BackendEditor final : public Backend {
 public:
  BackendEditor(std::unique_ptr<Backend> backend,
                std::function<bool(BlockSpec&)> edit)
      : backend_(std::move(backend)), edit_(std::move(edit)) {}

  Block Prepare(const BlockSpec& spec) override {
    BlockSpec edited = spec;
    if (edit_(edited)) return backend_->Prepare(edited);
    return [] {};
  }

  void Begin(const Batch& batch) override { backend_->Begin(batch); }
  void Watch(AttentionSink sink) override { backend_->Watch(std::move(sink)); }
  Array ReadStream() override { return backend_->ReadStream(); }
  at::Tensor ExportStream() override { return backend_->ExportStream(); }
  void ImportStream(const at::Tensor& stream) override {
    backend_->ImportStream(stream);
  }
  void ImportMemory(const at::Tensor& memory, const Batch& batch) override {
    backend_->ImportMemory(memory, batch);
  }
  Array ReadLogits() override { return backend_->ReadLogits(); }
  const Operators& operators() const override { return backend_->operators(); }
  std::map<std::string, std::string> notes() const override {
    return backend_->notes();
  }

 private:
  const std::unique_ptr<Backend> backend_;
  const std::function<bool(BlockSpec&)> edit_;
};

}  // namespace

std::unique_ptr<Backend> EditBlocks(std::unique_ptr<Backend> backend,
                                    std::function<bool(BlockSpec&)> edit) {
  return std::make_unique<BackendEditor>(std::move(backend), std::move(edit));
}

}  // namespace esmark
