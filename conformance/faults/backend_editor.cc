#include "conformance/faults/backend_editor.h"

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace esmark::internal::conformance {
namespace {

void DoNothing(Workspace& /*workspace*/) {}

class BackendEditor final : public Backend {
 public:
  BackendEditor(std::unique_ptr<Backend> backend, BlockMaker prepare)
      : backend_(std::move(backend)), prepare_(std::move(prepare)) {}

  absl::StatusOr<Block> Prepare(const BlockSpec& spec,
                                Workspace& workspace) override {
    return prepare_(*backend_, spec, workspace);
  }

  bool CanPrepareWhileRunning() const override {
    return backend_->CanPrepareWhileRunning();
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
  const BlockMaker prepare_;
};

}  // namespace

std::unique_ptr<Backend> WrapBlocks(std::unique_ptr<Backend> backend,
                                    BlockMaker prepare) {
  return std::make_unique<BackendEditor>(std::move(backend),
                                         std::move(prepare));
}

std::unique_ptr<Backend> EditBlocks(std::unique_ptr<Backend> backend,
                                    std::function<bool(BlockSpec&)> edit) {
  return WrapBlocks(
      std::move(backend),
      [edit = std::move(edit)](Backend& inner, const BlockSpec& spec,
                               Workspace& workspace) -> absl::StatusOr<Block> {
        BlockSpec edited = spec;
        if (edit(edited)) return inner.Prepare(edited, workspace);
        return Block(&DoNothing);
      });
}

}  // namespace esmark::internal::conformance
