// Measures the rates of false alarms and of detections, under drift and
// heavy-tailed noise. The targets are those of the real gate: at most 1 false
// alarm in 40, the answer `same` in 34 of 40, and a slowdown of 10% detected in
// 19 of 20.

#include <cmath>
#include <cstddef>
#include <iostream>
#include <vector>

#include "absl/functional/function_ref.h"
#include "base/testing.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/analysis/change_points.h"
#include "report/analysis/comparison.h"
#include "report/analysis/gate.h"
#include "report/analysis/testing.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

constexpr int kTrials = 400;
constexpr int kMostAlarms = kTrials / 40;
constexpr int kLeastSame = kTrials * 34 / 40;
constexpr int kLeastCaught = kTrials * 19 / 20;
constexpr double kSlowed = 1 / 1.1;

int Count(const char* what, absl::FunctionRef<bool(SimulatedMachine&)> happens,
          double drift = 0.015, double jitter = 0.015) {
  int count = 0;
  for (int seed = 0; seed < kTrials; ++seed) {
    SimulatedMachine machine(seed, drift, jitter);
    count += happens(machine) ? 1 : 0;
  }
  std::cout << what << ": " << count << " of " << kTrials << "\n";
  return count;
}

Comparison Compare(SimulatedMachine& machine, int runs, double speed) {
  const std::vector<Result> base = machine.Runs(runs);
  return Must(CompareResults(base, machine.Runs(runs, speed), {}));
}

TEST(CompareSimulation, SingleRunsSeldomRaiseAnAlarmHoweverNoisy) {
  const auto alarm = [](SimulatedMachine& machine) {
    return Compare(machine, 1, 1).verdict == Verdict::kFail;
  };
  EXPECT_LE(Count("alarms", alarm), kMostAlarms);
  EXPECT_LE(Count("alarms, noisy", alarm, 0.05, 0.08), kMostAlarms);
  EXPECT_GE(Count("caught 30%",
                  [](SimulatedMachine& machine) {
                    return Compare(machine, 1, 1 / 1.3).verdict ==
                           Verdict::kFail;
                  }),
            kLeastCaught);
}

TEST(CompareSimulation, TenRunsASideMeetTheAims) {
  EXPECT_LE(Count("alarms",
                  [](SimulatedMachine& machine) {
                    return Compare(machine, 10, 1).verdict == Verdict::kFail;
                  }),
            kMostAlarms);
  const auto answers = [](double speed, Answer answer) {
    return [=](SimulatedMachine& machine) {
      return Compare(machine, 10, speed).benchmarks.front().change.answer ==
             answer;
    };
  };
  EXPECT_GE(Count("same", answers(1, Answer::kSame)), kLeastSame);
  EXPECT_GE(Count("caught", answers(kSlowed, Answer::kSlower)), kLeastCaught);
}

// The times are those of 8M on two cores, so a pair of processes gets four
// rounds.
class SimulatedSampler final : public GateSampler {
 public:
  SimulatedSampler(SimulatedMachine& machine, double speed)
      : machine_(machine), speed_(speed) {
    RestartProcesses();
  }

  bool RunRound() override {
    const int round = static_cast<int>(base_.samples.size());
    base_.samples.push_back({machine_.Round(1), round, process_});
    fresh_.samples.push_back(
        {machine_.Round(speed_ * luck_of_process_), round, process_});
    seconds_ += 0.4;
    return true;
  }

  void RestartProcesses() override {
    ++process_;
    luck_of_process_ = std::exp(machine_.NextDrift());
    seconds_ += 0.6;
  }

  BenchmarkRecord Base() const override { return base_; }
  BenchmarkRecord Fresh() const override { return fresh_; }
  double Seconds() const override { return seconds_; }

 private:
  SimulatedMachine& machine_;
  const double speed_;
  BenchmarkRecord base_ = {.better = "higher"};
  BenchmarkRecord fresh_ = base_;
  int process_ = 0;
  double luck_of_process_ = 1;
  double seconds_ = 0;
};

Answer Gate(SimulatedMachine& machine, double speed) {
  SimulatedSampler sampler(machine, speed);
  const Change change = SampleUntilDecided(sampler, {}, /*seconds=*/45);
  EXPECT_LE(sampler.Seconds(), 45);
  return change.answer;
}

TEST(GateSimulation, MeetsTheAims) {
  EXPECT_LE(Count(
                "alarms",
                [](SimulatedMachine& machine) {
                  return Gate(machine, 1) == Answer::kSlower;
                },
                0.015, 0.04),
            kMostAlarms);
  EXPECT_GE(Count(
                "same",
                [](SimulatedMachine& machine) {
                  return Gate(machine, 1) == Answer::kSame;
                },
                0.015, 0.04),
            kLeastSame);
  EXPECT_GE(Count(
                "caught",
                [](SimulatedMachine& machine) {
                  return Gate(machine, kSlowed) == Answer::kSlower;
                },
                0.015, 0.04),
            kLeastCaught);
}

// Each of `speeds` lasts for 40 runs.
std::vector<Shift> ShiftsIn(SimulatedMachine& machine,
                            const std::vector<double>& speeds) {
  std::vector<double> levels;
  for (const double speed : speeds) {
    for (int run = 0; run < 40; ++run) {
      std::vector<double> rounds(6, speed * std::exp(machine.NextDrift()));
      for (double& round : rounds) round = machine.Round(round);
      levels.push_back(std::log(Median(rounds)));
    }
  }
  return FindShifts(levels, {});
}

TEST(ChangePointSimulation, MeetsTheAims) {
  const auto alarm = [](SimulatedMachine& machine) {
    return !ShiftsIn(machine, {1, 1, 1}).empty();
  };
  EXPECT_LE(Count("alarms", alarm), kMostAlarms);
  EXPECT_LE(Count("alarms, noisy", alarm, 0.05, 0.08), kMostAlarms);
  const auto blames = [](const Shift& shift, double run) {
    return std::abs(static_cast<double>(shift.first) - run) <= 2;
  };
  EXPECT_GE(Count("caught, with its mending",
                  [&](SimulatedMachine& machine) {
                    const std::vector<Shift> shifts =
                        ShiftsIn(machine, {1, kSlowed, 1});
                    return shifts.size() == 2 && blames(shifts[0], 40) &&
                           shifts[0].ratio < 1 && blames(shifts[1], 80) &&
                           shifts[1].ratio > 1;
                  }),
            kLeastCaught);
}

TEST(ChangePointTest, AStepMustBeLargeAndLastThreeRuns) {
  const auto with_tail = [](size_t runs, double level) {
    std::vector<double> levels(4500);
    levels.resize(levels.size() + runs, level);
    return FindShifts(levels, {});
  };
  EXPECT_THAT(with_tail(3, std::log(0.8)),
              testing::ElementsAre(
                  testing::FieldsAre(4500, testing::DoubleNear(0.8, 1e-9))));
  EXPECT_THAT(with_tail(2, std::log(0.8)), testing::IsEmpty());
  EXPECT_THAT(with_tail(50, std::log(0.97)), testing::IsEmpty());
}

}  // namespace
}  // namespace esmark::internal::report
