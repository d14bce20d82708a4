#include "base/files/truncation_guard.h"

#include <sys/mman.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstddef>
#include <mutex>
#include <string_view>

namespace esmark::internal {
namespace {

// The fields are atomic because a signal handler cannot take a lock. A slot is
// free while `begin` is null.
struct GuardedMapping {
  std::atomic<const char*> begin = nullptr;
  std::atomic<size_t> size = 0;
  std::atomic<bool> truncated = false;
};

constinit std::array<GuardedMapping, 1024> guarded_mappings;
struct sigaction earlier_action;

void OnBusError(int signal, siginfo_t* info, void* /*context*/) {
  const auto* address = static_cast<const char*>(info->si_addr);
  for (GuardedMapping& mapping : guarded_mappings) {
    const char* const begin = mapping.begin;
    const size_t size = mapping.size;
    if (begin == nullptr || address < begin || address >= begin + size)
      continue;
    mapping.truncated = true;
    if (mmap(const_cast<char*>(begin), size, PROT_READ,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
      return;
  }
  sigaction(signal, &earlier_action, nullptr);
  // A real fault recurs when the instruction is retried, but a signal that a
  // process sent has to be raised again.
  if (info->si_code <= 0) raise(signal);
}

GuardedMapping* FindGuarded(std::string_view mapping) {
  for (GuardedMapping& each : guarded_mappings) {
    if (!mapping.empty() && each.begin == mapping.data()) return &each;
  }
  return nullptr;
}

}  // namespace

void GuardAgainstTruncation(std::string_view mapping) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action = {};
    action.sa_sigaction = OnBusError;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlier_action);
  });
  for (GuardedMapping& slot : guarded_mappings) {
    if (const char* free = nullptr; slot.begin.compare_exchange_strong(
            free, std::to_address(mapping.begin()))) {
      slot.size = mapping.size();
      return;
    }
  }
}

bool WasTruncated(std::string_view mapping) {
  const GuardedMapping* guarded = FindGuarded(mapping);
  return guarded != nullptr && guarded->truncated;
}

void StopGuarding(std::string_view mapping) {
  GuardedMapping* guarded = FindGuarded(mapping);
  if (guarded == nullptr) return;
  guarded->size = 0;
  guarded->truncated = false;
  guarded->begin = nullptr;
}

}  // namespace esmark::internal
