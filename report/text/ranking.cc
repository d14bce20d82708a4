#include "report/text/ranking.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "base/text/csv.h"
#include "base/text/format.h"
#include "base/text/printable.h"
#include "report/text/phrases.h"
#include "report/text/quality.h"
#include "report/text/scope.h"
#include "report/text/table.h"
#include "result/statistics.h"

namespace esmark::internal::report {
namespace {

// Returns a counter of the figure in the row's first column, or NaN.
double FirstCounterOf(const RankedSubject& row, const std::string& name) {
  return row.figures.empty() || row.figures.front() == nullptr
             ? NAN
             : CounterOf(*row.figures.front(), name);
}

std::string PrecisionCell(const RankedSubject& row) {
  const std::string& asked = PrecisionOf(*row.run, row.subject->label).name();
  const auto real = row.subject->notes.find("precision");
  if (real == row.subject->notes.end() || real->second == asked) return asked;
  return absl::StrCat(asked, " (ran ", real->second, ")");
}

std::string MachineCell(const RankedSubject& row) {
  const Result& run = *row.run;
  return absl::StrCat(
      run.testbed.empty() ? run.machine.host : run.testbed, ": ",
      run.settings.device != "cpu" && !row.subject->device_name.empty()
          ? row.subject->device_name
          : run.machine.cpu,
      run.settings.isa.empty() ? "" : " with " + run.settings.isa, ", ",
      Counted(run.settings.threads, "thread"));
}

std::string VerdictCell(const RankedSubject& row) {
  const Result& run = *row.run;
  // `bench` checks only a sample of its answers, so it is not a qualification.
  const std::string scope =
      run.command == "bench"
          ? "timed answers"
          : absl::StrCat(
                DescribeSelection(run.settings).empty() ? "" : "part of ",
                "level ", run.settings.level);
  const auto waived =
      std::ranges::count_if(run.cases, [&](const CaseRecord& record) {
        return record.status == CaseStatus::kWaived &&
               record.subject == row.subject->label;
      });
  return absl::StrCat(
      DescribeVerdict({.verdict = row.verdict, .settings = run.settings}), " (",
      scope, waived > 0 ? absl::StrCat(", with ", waived, " waived") : "", ")");
}

std::string FigureCell(const BenchmarkRecord* figure) {
  if (figure == nullptr) return "";
  return FormatValue(Median(Values(*figure)), figure->unit) +
         (figure->spoiled_by.empty() ? "" : " *");
}

// Formats `value` with `count` decimals. Returns an empty string for NaN.
std::string Decimals(int count, double value, std::string_view unit) {
  return std::isnan(value) ? "" : absl::StrFormat("%.*f%s", count, value, unit);
}

double PercentKeptBy(const RankedSubject& row) {
  return row.quality != nullptr ? PercentKept(*row.quality) : NAN;
}

void AddNotes(const Ranking& ranking, RankingText& text) {
  const auto add = [&](const std::string& note) {
    if (!absl::c_linear_search(text.notes, note)) text.notes.push_back(note);
  };
  if (std::ranges::any_of(ranking.subjects, [](const RankedSubject& row) {
        return row.score.has_value();
      }))
    add(absl::StrCat(
        "Score ", kScoreVersion,
        " is the geometric mean of the tokens a second in throughput/M/mixed, "
        "latency/M/50 and latency/M/1000. It needs all three, and a pass."));
  if (ranking.columns.size() > 1)
    add(absl::StrCat("Memory and energy are those of ", ranking.columns.front(),
                     "."));
  for (const RankedSubject& row : ranking.subjects) {
    if (const ProteinFileRecord& file = row.run->settings.fasta; !file.empty())
      add(absl::StrCat("The proteins ", file.sha256.substr(0, 12), " are ",
                       DescribeProteinFile(file), "."));
    if (row.quality == nullptr && !row.run->settings.random_weights)
      add("The quality that is kept is measured by the case quality/M, which a "
          "filter must include.");
    if (const size_t unseen = row.run->blind_spots.size();
        unseen > 0 && IsFirstSubject(*row.run, row.subject->label))
      add(absl::StrCat("In ", row.run->settings.precision.name(), ", ",
                       Counted(unseen, "known fault"),
                       " might not have shown."));
    if (const std::string energy = DescribeEnergy(*row.run); !energy.empty())
      add(absl::StrCat("Energy on ", row.run->machine.host, " is ", energy,
                       "."));
    for (const BenchmarkRecord* figure : row.figures) {
      if (figure != nullptr && !figure->spoiled_by.empty())
        add("A figure with * was disturbed. The report of its run says by "
            "what.");
    }
  }
}

std::string IdentityOf(const RankedSubject& row) {
  return absl::StrCat(NameOf(*row.subject), PrecisionCell(row),
                      MachineCell(row));
}

using CellOfRow = absl::FunctionRef<std::string(const RankedSubject&)>;

size_t CountDistinct(const Ranking& ranking, CellOfRow cell) {
  std::set<std::string> cells;
  for (const RankedSubject& row : ranking.subjects) cells.insert(cell(row));
  return cells.size();
}

}  // namespace

RankingText DescribeRanking(const Ranking& ranking) {
  using Row = const RankedSubject&;
  RankingText text = {absl::StrCat(
      "Ranking on ", ranking.model,
      ranking.ranked_by.empty() ? "" : ", by " + ranking.ranked_by)};
  text.table.rows.resize(ranking.subjects.size());
  const auto add = [&](const std::string& header, CellOfRow cell) {
    text.table.header.push_back(header);
    for (size_t i = 0; i < ranking.subjects.size(); ++i)
      text.table.rows[i].push_back(cell(ranking.subjects[i]));
  };
  const bool has_one_machine = CountDistinct(ranking, MachineCell) == 1;
  const bool has_repeats =
      CountDistinct(ranking, IdentityOf) < ranking.subjects.size();
  double slowest = INFINITY;
  for (const RankedSubject& row : ranking.subjects) {
    if (row.rank > 0) slowest = row.speed;
    text.names.push_back(
        absl::StrCat(NameOf(*row.subject), " in ", PrecisionCell(row),
                     has_one_machine ? "" : ", " + MachineCell(row),
                     has_repeats ? ", " + row.run->started : ""));
  }
  if (CountDistinct(ranking, PrecisionCell) > 1)
    text.warning =
        "These subjects ran in different precisions. A lower one is faster and "
        "less exact, so compare their accuracy too.";

  add("Rank",
      [](Row row) { return row.rank > 0 ? absl::StrCat(row.rank) : ""; });
  add("Subject", [](Row row) { return NameOf(*row.subject); });
  add("Precision", PrecisionCell);
  if (has_one_machine) {
    text.notes.push_back(absl::StrCat(
        "All ran on ", MachineCell(ranking.subjects.front()), "."));
  } else {
    add("Machine", MachineCell);
  }
  if (has_repeats) add("Started", [](Row row) { return row.run->started; });
  add("Against the slowest", [&](Row row) {
    return Decimals(2, row.rank > 0 ? row.speed / slowest : NAN, "x");
  });
  add("Score",
      [](Row row) { return Decimals(0, row.score.value_or(NAN), ""); });
  for (size_t i = 0; i < ranking.columns.size(); ++i)
    add(ranking.columns[i],
        [i](Row row) { return FigureCell(row.figures[i]); });
  add("Memory", [](Row row) {
    return Decimals(0, 0x1p-20 * FirstCounterOf(row, "peak_memory_bytes"),
                    " MiB");
  });
  add("Device memory", [](Row row) {
    return Decimals(0, 0x1p-20 * FirstCounterOf(row, "peak_device_bytes"),
                    " MiB");
  });
  add("Quality kept",
      [](Row row) { return Decimals(2, PercentKeptBy(row), "%"); });
  add("Energy for a million tokens", [](Row row) {
    return Decimals(1, FirstCounterOf(row, "joules_per_million_tokens"), " J");
  });
  add("Verdict", VerdictCell);
  text.table = text.table.WithoutEmptyColumns();
  AddNotes(ranking, text);
  return text;
}

std::string RankingsAsCsv(absl::Span<const Ranking> rankings) {
  std::string csv =
      "model,rank,subject,precision,machine,started,verdict,measure,value,unit,"
      "disturbed_by,caveats\n";
  for (const Ranking& ranking : rankings) {
    for (const RankedSubject& row : ranking.subjects) {
      const auto add = [&](const std::string& measure, double value,
                           const std::string& unit,
                           const std::string& disturbance = "") {
        const std::vector<std::string> cells = {
            ranking.model,
            row.rank > 0 ? absl::StrCat(row.rank) : "",
            NameOf(*row.subject),
            PrecisionCell(row),
            MachineCell(row),
            row.run->started,
            VerdictCell(row),
            measure,
            std::isnan(value) ? "" : absl::StrCat(value),
            unit,
            disturbance,
            absl::StrJoin(Caveats(*row.run), " ")};
        absl::StrAppend(
            &csv,
            absl::StrJoin(cells, ",",
                          [](std::string* out, const std::string& cell) {
                            *out += CsvName(Printable(cell));
                          }),
            "\n");
      };
      add(absl::StrCat("Score ", kScoreVersion), row.score.value_or(NAN),
          "tokens/s");
      for (size_t i = 0; i < ranking.columns.size(); ++i) {
        if (const BenchmarkRecord* figure = row.figures[i])
          add(ranking.columns[i], Median(Values(*figure)), figure->unit,
              absl::StrJoin(figure->spoiled_by, ", "));
      }
      add("Memory", 0x1p-20 * FirstCounterOf(row, "peak_memory_bytes"), "MiB");
      add("Quality kept", PercentKeptBy(row), "%");
      add("Energy for a million tokens",
          FirstCounterOf(row, "joules_per_million_tokens"), "J");
    }
  }
  return csv;
}

bool HasOwnRanking(const Result& result) {
  return result.subjects.size() > 1 &&
         !Rank({&result, 1}).front().columns.empty();
}

std::string RankingsAsText(absl::Span<const Ranking> rankings,
                           bool is_markdown) {
  std::vector<std::string> parts;
  for (const Ranking& ranking : rankings) {
    auto [title, table, names, warning, notes] = DescribeRanking(ranking);
    if (!warning.empty()) notes.insert(notes.begin(), warning);
    std::string& part = parts.emplace_back(
        is_markdown ? absl::StrCat("### ", EscapeMarkdown(title), "\n",
                                   table.ToMarkdown(), "\n")
                    : absl::StrCat(Printable(title), "\n", table.ToText()));
    for (const std::string& note : notes)
      absl::StrAppend(
          &part,
          is_markdown ? "- " + EscapeMarkdown(note) : "  " + Printable(note),
          "\n");
  }
  return absl::StrJoin(parts, "\n");
}

}  // namespace esmark::internal::report
