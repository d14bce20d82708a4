#include "engine/text/fasta.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/files/line_reader.h"
#include "engine/text/protein.h"

namespace esmark::internal {
namespace {

// Concatenated files may have a byte order mark at the start of each part.
constexpr std::string_view kByteOrderMark = "\ufeff";

absl::Status NotFasta(int64_t line_number, std::string_view line) {
  return absl::InvalidArgumentError(absl::StrCat(
      "line ", line_number,
      ": this is not FASTA, which begins with a line such as \">name\"",
      absl::StrContains(line, '\0') ? "; if it is text, save it as UTF-8"
                                    : ""));
}

std::string IdOf(std::string_view header, FastaOptions::Ids ids,
                 int64_t number) {
  if (ids == FastaOptions::Ids::kNumber) return absl::StrCat(number);
  if (ids == FastaOptions::Ids::kHeader) return std::string(header);
  return {header.begin(), std::ranges::find_if(header, absl::ascii_isspace)};
}

// Reads one record, from its header up to the next header.
class RecordReader {
 public:
  RecordReader(std::string_view header, int64_t line, FastaOptions::Ids ids,
               int64_t number) {
    record_.line = line;
    header = absl::StripLeadingAsciiWhitespace(header);
    record_.header_hash = std::hash<std::string_view>()(header);
    const std::string id = IdOf(header, ids, number);
    if (id.empty()) {
      fault_ = absl::InvalidArgumentError(
          "the header is empty; give the record an id after the >, or use "
          "--ids number");
    } else if (id.size() > kMaxIdBytes) {
      fault_ = absl::InvalidArgumentError(absl::StrCat(
          "the id is longer than the limit of ", kMaxIdBytes, " bytes"));
    } else if (header.starts_with("P1;")) {
      fault_ = absl::InvalidArgumentError(
          "this is PIR, whose second line is no sequence; convert it to FASTA");
    } else {
      record_.id = id;
    }
  }

  bool failed() const { return !fault_.ok(); }

  void Add(std::string_view text, int64_t line) {
    const bool was_stopped = residues_.stopped();
    fault_ = residues_.Add(text);
    record_.is_too_long = residues_.is_too_long();
    if (!was_stopped) stop_line_ = line;
    if (failed()) record_.line = stop_line_;
  }

  FastaRecord& Finish() {
    record_.protein = failed() ? fault_ : residues_.Finish();
    return record_;
  }

 private:
  FastaRecord record_;
  ProteinReader residues_;
  absl::Status fault_;
  // The line of the first stop symbol, or the last line read if there is none.
  int64_t stop_line_ = 0;
};

}  // namespace

std::string FastaRecord::Place() const {
  return absl::StrCat("line ", line, id.empty() ? "" : ", record ", id);
}

absl::Status ReadFasta(const std::filesystem::path& path,
                       absl::FunctionRef<absl::Status(FastaRecord&)> visit,
                       const FastaOptions& options) {
  ABSL_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(path));
  std::optional<RecordReader> record;
  int64_t records = 0;
  for (std::string_view line;;) {
    ABSL_ASSIGN_OR_RETURN(const bool more, lines.Next(line));
    if (!more) break;
    line = absl::StripAsciiWhitespace(absl::StripPrefix(line, kByteOrderMark));
    if (line.empty() || line.starts_with(';')) continue;
    if (absl::ConsumePrefix(&line, ">")) {
      if (record) {
        ABSL_RETURN_IF_ERROR(visit(record->Finish()));
      }
      record.emplace(line, lines.line_number(), options.ids,
                     options.first_number + records++);
    } else if (record) {
      record->Add(line, lines.line_number());
    } else if (records == 0) {
      return NotFasta(lines.line_number(), line);
    }
    // Report an invalid record at once, since the rest may be a whole genome.
    if (record && record->failed()) {
      ABSL_RETURN_IF_ERROR(visit(record->Finish()));
      record.reset();
    }
  }
  if (records == 0 && !options.may_be_empty)
    return absl::InvalidArgumentError("it is empty: there is no FASTA record");
  return record ? visit(record->Finish()) : absl::OkStatus();
}

}  // namespace esmark::internal
