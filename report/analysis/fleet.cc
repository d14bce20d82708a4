#include "report/analysis/fleet.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "report/analysis/comparability.h"
#include "report/analysis/node_groups.h"
#include "report/analysis/speed.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

constexpr double kFalseOutliers = 0.025;
constexpr double kLeastSpread = 0.01;
// The speeds of healthy nodes are modelled as Student's t distribution with
// this many degrees of freedom.
constexpr double kTailFreedom = 10;

class Survey {
 public:
  Survey(absl::Span<const Result> results, const FleetOptions& options)
      : results_(results), options_(options) {
    for (const Result& result : results) {
      figures_ += result.benchmarks.size();
      ++runs_of_node_[{result.machine.host, result.settings.device}];
    }
  }

  Fleet Run() && {
    Fleet fleet = {.has_baseline = !options_.baseline.empty()};
    for (const Result& result : results_) CheckVerdict(result);
    for (const NodeGroup& group : GroupNodes(results_)) {
      fleet.groups.push_back({group.name, group.nodes.size()});
      CheckConfigurations(group);
      CheckCoverage(group);
      CheckSpeeds(group);
      CheckBits(group);
      if (fleet.has_baseline) CheckBaseline(group, fleet.inconclusive);
    }
    CheckDevices();
    CheckExpected();

    fleet.verdict =
        results_.empty() || (options_.strict && !fleet.inconclusive.empty())
            ? Verdict::kIncomplete
            : Verdict::kPass;
    for (const auto& [key, found] : found_) {
      const auto& [node, kind] = key;
      fleet.outliers.push_back(
          {node, kind,
           absl::StrCat(found.front(),
                        found.size() > 1
                            ? absl::StrCat("; and ", found.size() - 1, " more")
                            : "")});
      if (fleet.verdict != Verdict::kFail)
        fleet.verdict =
            kind == "incomplete" ? Verdict::kIncomplete : Verdict::kFail;
    }
    return fleet;
  }

 private:
  void Report(const Result& result, const char* kind, std::string evidence) {
    const std::string& device = result.settings.device;
    if (runs_of_node_[{result.machine.host, device}] > 1)
      evidence = absl::StrCat("in its run of ", result.started, ", ", evidence);
    found_[{absl::StrCat(result.machine.host,
                         device.empty() || KindOfDevice(device) == "cpu"
                             ? ""
                             : " " + device),
            kind}]
        .push_back(std::move(evidence));
  }

  void CheckVerdict(const Result& result) {
    const bool failed = result.verdict == Verdict::kFail ||
                        std::ranges::any_of(result.cases, &CaseRecord::failed);
    const auto is_problem = failed ? &CaseRecord::failed : &CaseRecord::missed;
    const char* kind = failed ? "failed" : "incomplete";
    for (const CaseRecord& record : result.cases) {
      if ((record.*is_problem)())
        Report(result, kind, absl::StrCat(record.id, ": ", record.reason));
    }
    if (result.verdict != Verdict::kPass &&
        std::ranges::none_of(result.cases, is_problem))
      Report(result, kind,
             absl::StrCat("its verdict is ", Name(result.verdict)));
  }

  // Compares a group with the baseline, both node by node and pooled. One
  // node's run is weak evidence, especially after correcting for the number of
  // nodes, but pooling reveals a slowdown that they share.
  void CheckBaseline(const NodeGroup& group,
                     std::vector<std::string>& inconclusive) {
    const std::vector<BenchmarkRecord> baseline =
        FiguresLike(group.nodes.front().result->settings, options_.baseline);
    std::vector<const Result*> nodes;
    nodes.reserve(group.nodes.size());
    for (const Node& node : group.nodes) nodes.push_back(node.result);
    const int benchmarks = static_cast<int>(figures_ / results_.size());
    std::map<std::string, Change> together =
        CompareWithBaseline(nodes, baseline, {options_.threshold, benchmarks});
    for (const auto& [id, change] : together) {
      if (change.answer == Answer::kInconclusive)
        inconclusive.push_back(
            absl::StrCat(id, " on ", group.name, ": ", Describe(change)));
    }
    for (const Result* node : nodes) {
      const std::map<std::string, Change> own = CompareWithBaseline(
          {node}, baseline, {options_.threshold, static_cast<int>(figures_)});
      for (const auto& [id, change] : own) {
        if (change.answer == Answer::kSlower ||
            (together[id].answer == Answer::kSlower &&
             change.ratio * (1 + options_.threshold) < 1)) {
          Report(
              *node, "slow",
              absl::StrFormat("%s is at %.2fx the baseline", id, change.ratio));
        }
      }
      const auto was_compared = [&](const std::string& id) {
        return own.contains(id);
      };
      if (!CanJudge(baseline, node->settings.model, was_compared) &&
          node->verdict == Verdict::kPass)
        Report(*node, "incomplete",
               node->benchmarks.empty()
                   ? "it timed nothing to compare with the baseline"
                   : "the baseline has no figures of its model, precision and "
                     "device; a gate's do not count");
    }
  }

  // Reports hosts that lack a result for a device that most identical hosts
  // have. A host whose driver has died still lists its cards, and still has a
  // valid result for its CPU.
  void CheckDevices() {
    using Devices = std::set<std::string>;
    std::map<std::pair<std::string, std::string>,
             std::map<std::string, Devices>>
        hosts_by_hardware;
    for (const Result& result : results_)
      hosts_by_hardware[{result.machine.cpu,
                         HardwareOf(result)["accelerators"]}]
                       [result.machine.host]
                           .insert(result.settings.device);
    for (const auto& [hardware, hosts] : hosts_by_hardware) {
      std::map<std::string, size_t> holders;
      for (const auto& [host, devices] : hosts) {
        for (const std::string& device : devices) ++holders[device];
      }
      for (const auto& [host, devices] : hosts) {
        for (const auto& [device, count] : holders) {
          if (2 * count > hosts.size() && !devices.contains(device))
            found_[{host, "configuration"}].push_back(
                absl::StrCat("devices: it has no result for ", device,
                             ", as most identical nodes do"));
        }
      }
    }
  }

  void CheckConfigurations(const NodeGroup& group) {
    for (const Node& node : group.nodes) {
      const std::vector<std::string> fields =
          Differences(node.configuration, group.configuration,
                      /*only_shared=*/false, ", where its group has ");
      if (!fields.empty())
        Report(*node.result, "configuration", absl::StrJoin(fields, "; "));
    }
  }

  // Reports nodes that did not run a case that most of their group ran. A pass
  // at a lower level, or of a few filtered cases, proves less. All of a node's
  // results count together.
  void CheckCoverage(const NodeGroup& group) {
    struct Coverage {
      const Result* result = nullptr;
      std::set<std::string_view> cases;
    };
    std::map<std::pair<std::string, std::string>, Coverage> nodes;
    std::map<std::string_view, size_t> runners;
    for (const Node& node : group.nodes) {
      const Result& result = *node.result;
      Coverage& own = nodes[{result.machine.host, result.settings.device}];
      own.result = &result;
      for (const CaseRecord& record : result.cases) {
        // Speed cases come from a baseline, and are not work that the node ran.
        if (record.id.starts_with(kSpeedPrefix)) continue;
        if (own.cases.insert(record.id).second) ++runners[record.id];
      }
    }
    std::erase_if(runners, [&](const auto& each) {
      return 2 * each.second <= nodes.size();
    });
    for (const auto& [name, own] : nodes) {
      for (const auto& [id, count] : runners) {
        if (!own.cases.contains(id))
          Report(*own.result, "incomplete",
                 absl::StrCat("it did not run ", id,
                              ", as most identical nodes did"));
      }
    }
  }

  void CheckSpeeds(const NodeGroup& group) {
    struct Figures {
      std::vector<const Result*> nodes;
      std::vector<double> levels;
      std::vector<double> spreads;  // Of each node's rounds.
    };
    std::map<std::pair<std::string, std::string>, Figures> benchmarks;
    for (const Node& node : group.nodes) {
      for (const BenchmarkRecord* record :
           BenchmarksOfFirstSubject(*node.result)) {
        const std::vector<double> speeds = LogSpeeds(*record);
        if (speeds.empty()) continue;
        Figures& figures = benchmarks[{record->id, record->Series()}];
        figures.nodes.push_back(node.result);
        // Use the upper quartile, because among a thousand healthy nodes, some
        // will have had stalls in half of their rounds.
        figures.levels.push_back(Quantile(speeds, 0.75));
        // A peak load has one sample, and is less repeatable than a median.
        figures.spreads.push_back(record->load_curve.empty()
                                      ? RobustDeviation(speeds)
                                      : kThresholdOfPeakLoad / 2);
      }
    }
    for (const auto& [key, figures] : benchmarks) {
      if (figures.nodes.size() < kLeastNodesForSpeed) continue;
      const double deviations = StudentQuantile(
          std::min(kTailFreedom, static_cast<double>(figures.nodes.size()) + 1),
          kFalseOutliers / static_cast<double>(figures_));
      const double usual = Median(figures.levels);
      // A few nodes may agree by chance, so the noise of their rounds sets a
      // floor on the spread. The floor falls as the number of nodes grows.
      const double guess =
          Median(figures.spreads) *
          std::min(1.0,
                   std::sqrt(10 / static_cast<double>(figures.nodes.size())));
      const double spread =
          std::max({RobustDeviation(figures.levels), guess, kLeastSpread});
      for (size_t i = 0; i < figures.nodes.size(); ++i) {
        if (usual - figures.levels[i] <=
            std::max(std::log1p(options_.threshold), deviations * spread))
          continue;
        Report(*figures.nodes[i], "slow",
               absl::StrFormat("%s is at %.2fx its group's median", key.first,
                               std::exp(figures.levels[i] - usual)));
      }
    }
  }

  void CheckBits(const NodeGroup& group) {
    // Compare bits only between nodes with the same software and thread count,
    // since either can change the rounding.
    using Key = std::tuple<std::string, int, size_t>;
    std::map<Labels, size_t> stacks;
    std::map<Key, std::map<std::string_view, std::vector<const Result*>>> cases;
    for (const Node& node : group.nodes) {
      const Result& result = *node.result;
      const size_t stack =
          stacks.try_emplace(SoftwareOf(result), stacks.size()).first->second;
      for (const CaseRecord& record : result.cases) {
        if (!record.digest.empty() && IsFirstSubject(result, record.subject))
          cases[{record.id, result.settings.threads, stack}][record.digest]
              .push_back(&result);
      }
    }
    for (const auto& [key, by_digest] : cases) {
      size_t identical_nodes = 0;
      size_t most = 0;
      for (const auto& [digest, nodes] : by_digest) {
        identical_nodes += nodes.size();
        most = std::max(most, nodes.size());
      }
      // Without a clear majority, a third-party subject may simply be
      // nondeterministic. Our engine is deterministic, so it is always checked.
      if (3 * most < 2 * identical_nodes &&
          !group.configuration.contains("backend"))
        continue;
      const bool tied =
          std::ranges::count(by_digest, most, [](const auto& each) {
            return each.second.size();
          }) > 1;
      for (const auto& [digest, nodes] : by_digest) {
        for (const Result* node : nodes) {
          if (tied || nodes.size() < most)
            Report(*node, "other-bits",
                   absl::StrCat(
                       std::get<0>(key), " has other output bits than on ",
                       identical_nodes - nodes.size(), " identical nodes",
                       tied ? ", and no side has a majority" : ""));
        }
      }
    }
  }

  void CheckExpected() {
    const auto short_name = [](const std::string& host) {
      return host.substr(0, host.find('.'));
    };
    std::set<std::string> hosts;
    std::set<std::string> short_hosts;
    for (const Result& result : results_) {
      hosts.insert(absl::AsciiStrToLower(result.machine.host));
      short_hosts.insert(
          short_name(absl::AsciiStrToLower(result.machine.host)));
    }
    for (const std::string& expected : options_.expected) {
      // Either name may leave out the domain.
      const std::string host = absl::AsciiStrToLower(expected);
      if (!hosts.contains(host) && !short_hosts.contains(host) &&
          !hosts.contains(short_name(host)))
        found_[{expected, "silent"}] = {"it is expected, and has no result"};
      hosts.insert(host);
    }
  }

  const absl::Span<const Result> results_;
  const FleetOptions& options_;
  size_t figures_ = 0;
  std::map<std::pair<std::string, std::string>, int> runs_of_node_;
  std::map<std::pair<std::string, std::string>, std::vector<std::string>>
      found_;
};

}  // namespace

Fleet SurveyFleet(absl::Span<const Result> results,
                  const FleetOptions& options) {
  return Survey(results, options).Run();
}

}  // namespace esmark::internal::report
