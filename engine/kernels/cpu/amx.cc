#include "engine/kernels/cpu/amx.h"

#include <cstddef>
#include <stdexcept>

#if defined(__x86_64__) && defined(__linux__)
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace esmark::internal::cpu {
namespace {

// The compilers' intrinsics take a register's number only as a literal, and so
// cannot be called from a template.
struct AmxInstructions {
  void Configure(const AmxConfig& config) {
    asm volatile("ldtilecfg %0" : : "m"(config));
  }
  void Release() { asm volatile("tilerelease"); }

  template <int kTile>
  void Load(const void* from, size_t stride) {
    asm volatile("tileloadd (%0,%1,1), %%tmm%c2"
                 :
                 : "r"(from), "r"(stride * sizeof(float)), "i"(kTile)
                 : "memory");
  }
  template <int kTile>
  void Store(float* to, size_t stride) {
    asm volatile("tilestored %%tmm%c2, (%0,%1,1)"
                 :
                 : "r"(to), "r"(stride * sizeof(float)), "i"(kTile)
                 : "memory");
  }
  template <int kSum, int kLeft, int kRight>
  void MultiplyAdd() {
    asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0"
                 :
                 : "i"(kSum), "i"(kLeft), "i"(kRight));
  }
};

}  // namespace

bool HasAmx() {
  constexpr unsigned kAmxBf16AndTile = 1u << 22 | 1u << 24;
  // Linux enables the AMX registers only for a process that requests them.
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM
  constexpr int kTileData = 18;               // XFEATURE_XTILEDATA
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 &&
         (edx & kAmxBf16AndTile) == kAmxBf16AndTile &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

void MultiplyOnAmx(const MatrixProduct& product) {
  AmxInstructions amx;
  MultiplyInAmxRegisters(product, amx);
}

}  // namespace esmark::internal::cpu
#else
namespace esmark::internal::cpu {

bool HasAmx() { return false; }

void MultiplyOnAmx(const MatrixProduct& /*product*/) {
  throw std::logic_error("AMX needs x86-64 and Linux");
}

}  // namespace esmark::internal::cpu
#endif
