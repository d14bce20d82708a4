#include "engine/kernels/cpu/isa.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/base/no_destructor.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "engine/kernels/cpu/simd/targets.h"

namespace esmark::internal::cpu {

absl::StatusOr<Format> Isa::FormatFor(Precision precision) const {
  precision = EnginePrecision(precision);
  if (precision == Precision::kFp32) return Format::kFp32;
  if (precision == Precision::kFp16) return Format::kFp16Weights;
  if (precision == Precision::kBf16) return bf16;
  if (precision == Precision::kInt8) return int8;
  return absl::UnimplementedError(
      absl::StrCat("the fast backend has no ", Name(precision)));
}

absl::Span<const Isa> AvailableIsas() {
  static const absl::NoDestructor isas([] {
    std::vector<Isa> isas;
    for (const Target& target : Targets()) {
      if (target.describe == nullptr) continue;
      Isa& isa = isas.emplace_back(target.describe());
      isa.name = target.name;
      isa.needs_self_check = target.needs_self_check;
    }
    return isas;
  }());
  return *isas;
}

absl::StatusOr<const Isa*> FindIsa(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Isa& isa : AvailableIsas()) {
    if (name.empty() || absl::EqualsIgnoreCase(name, isa.name)) return &isa;
    names.push_back(isa.name);
  }
  const bool known = std::ranges::any_of(Targets(), [&](const Target& target) {
    return absl::EqualsIgnoreCase(name, target.name);
  });
  return absl::Status(
      known ? absl::StatusCode::kUnavailable
            : absl::StatusCode::kInvalidArgument,
      absl::StrCat(known ? "no" : "unknown", " instruction set \"", name,
                   "\": this machine has ", absl::StrJoin(names, ", ")));
}

}  // namespace esmark::internal::cpu
