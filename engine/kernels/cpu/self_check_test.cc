#include "engine/kernels/cpu/self_check.h"

#include <cstddef>

#include "absl/status/status.h"
#include "base/testing.h"
#include "engine/kernels/cpu/backend.h"
#include "engine/kernels/cpu/emulation.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace esmark::internal::cpu {
namespace {

using ::testing::Contains;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::Pair;

Isa WithMatrixUnit(MatrixUnit unit) {
  Isa isa = IsasWithEmulation().back();
  isa.name = "amx";
  isa.needs_self_check = true;
  isa.bf16 = Format::kBf16Matrices;
  isa.matrix_unit = unit;
  return isa;
}

void MultiplyWithoutTheLastOutput(const MatrixProduct& product) {
  MatrixProduct shorter = product;
  --shorter.outputs;
  MultiplyInScalars(shorter);
}

TEST(SelfCheckTest, PassesEveryFormatOfEveryInstructionSet) {
  for (const Isa& isa : IsasWithEmulation()) {
    for (size_t i = 0; i < kFormats.size(); ++i) {
      const auto format = static_cast<Format>(i);
      EXPECT_TRUE(!isa.Has(format) || PassesSelfCheck(isa, format))
          << isa.name << " " << kFormats[i].name;
    }
  }
}

TEST(SelfCheckTest, AWrongMatrixUnitGivesWayToTheNextInstructionSet) {
  const Isa& next = AvailableIsas().back();
  const auto notes = [&](MatrixUnit unit, Precision precision) {
    return Must(NewCheckedBackend({WithMatrixUnit(unit), next}, precision, 1))
        ->notes();
  };
  EXPECT_THAT(notes(MultiplyInScalars, Precision::kBf16),
              testing::AllOf(Contains(Pair("isa", "amx")),
                             Not(Contains(testing::Key(kWrongKernelsNote)))));
  EXPECT_THAT(
      notes(MultiplyWithoutTheLastOutput, Precision::kBf16),
      IsSupersetOf({Pair("isa", "baseline"), Pair("wrong_kernels", "amx")}));
  // fp32 does not use the matrix unit.
  EXPECT_THAT(notes(MultiplyWithoutTheLastOutput, Precision::kFp32),
              Contains(Pair("isa", "amx")));
}

TEST(SelfCheckTest, IsUnavailableWithNothingToFallBackTo) {
  EXPECT_THAT(NewCheckedBackend({WithMatrixUnit(MultiplyWithoutTheLastOutput)},
                                Precision::kBf16, 1)
                  .status(),
              FailsWith(absl::StatusCode::kUnavailable, "amx give wrong"));
}

}  // namespace
}  // namespace esmark::internal::cpu
