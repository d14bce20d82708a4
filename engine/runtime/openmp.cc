#include "engine/runtime/openmp.h"

#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "ATen/Parallel.h"
#include "absl/strings/str_cat.h"
#include "hw/binding.h"

namespace esmark {
namespace {

// LLVM's runtime maps a file that is named after the process id. An earlier
// process with our id may have left it empty, if it was killed or its disk was
// full, and the runtime would then die of SIGBUS.
void RemoveEmptyRegistration() {
  for (const char* folder : {"/dev/shm", "/tmp"}) {
    const std::filesystem::path file =
        absl::StrCat(folder, "/__KMP_REGISTERED_LIB_", getpid(), "_", getuid());
    std::error_code error;
    if (std::filesystem::file_size(file, error) == 0)
      std::filesystem::remove(file, error);
  }
}

}  // namespace

void StartOpenMp() {
  RemoveEmptyRegistration();
  // Under OMP_PROC_BIND and its like, OpenMP binds the thread that first calls
  // it to one core. Our own threads would inherit that.
  const ScopedCpus restored;
  at::get_num_threads();
}

}  // namespace esmark
