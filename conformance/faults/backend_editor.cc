#include "conformance/faults/backend_editor.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark {
namespace {

void DoNothing(Workspace& /*workspace*/) {}

class BackendEditor final : public Backend {
 public:
  BackendEditor(std::unique_ptr<Backend> backend,
                std::function<bool(BlockSpec&)> edit)
      : backend_(std::move(backend)), edit_(std::move(edit)) {}

  absl::StatusOr<Block> Prepare(const BlockSpec& spec,
                                Workspace& workspace) override {
    BlockSpec edited = spec;
    if (edit_(edited)) return backend_->Prepare(edited, workspace);
    return Block(&DoNothing);
  }

  std::unique_ptr<Workspace> NewWorkspace() const override {
    return backend_->NewWorkspace();
  }
  absl::Status Guard(absl::FunctionRef<absl::Status()> work) const override {
    return backend_->Guard(work);
  }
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
