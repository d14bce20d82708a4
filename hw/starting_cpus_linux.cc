// Under OMP_PROC_BIND and its like, GNU OpenMP cuts the mask to one core while
// it loads, and every thread and child inherits that. Linking this into a
// program notes the mask before any library starts, and restores it before
// main().

#include <sched.h>

#include <array>

namespace esmark {
namespace {

// Room for the 8,192 CPUs that a kernel may have.
std::array<cpu_set_t, 8> starting_cpus;

void Note() {
  sched_getaffinity(0, sizeof(starting_cpus), starting_cpus.data());
}

[[gnu::used, gnu::section(".preinit_array")]] constexpr auto kBeforeLibraries =
    &Note;

[[gnu::constructor]] void Restore() {
  sched_setaffinity(0, sizeof(starting_cpus), starting_cpus.data());
}

}  // namespace
}  // namespace esmark
