#include "engine/text/fasta.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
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

namespace esmark {
namespace {

// Files that were joined have one at each seam.
constexpr std::string_view kByteOrderMark = "\ufeff";

absl::Status NotFasta(int64_t line_number, std::string_view line) {
  return absl::InvalidArgumentError(absl::StrCat(
      "line ", line_number,
      ": this is not FASTA, which begins with a line such as \">name\"",
      absl::StrContains(line, '\0') ? "; if it is text, save it as UTF-8"
                                    : ""));
}

// As in "MetGln" or "Met Gln". Each of those letters is a residue too.
bool StartsWithThreeLetterCodes(std::string_view text) {
  constexpr std::array<std::string_view, 20> kCodes = {
      "Ala", "Arg", "Asn", "Asp", "Cys", "Gln", "Glu", "Gly", "His", "Ile",
      "Leu", "Lys", "Met", "Phe", "Pro", "Ser", "Thr", "Trp", "Tyr", "Val"};
  if (text.size() < 2 || !absl::ascii_islower(text[1])) return false;
  const auto starts_with_code = [&](std::string_view rest) {
    return std::ranges::count(kCodes, rest.substr(0, 3)) > 0;
  };
  return starts_with_code(text) &&
         starts_with_code(absl::StripPrefix(text.substr(3), " "));
}

// One record, from its header to the next.
class RecordReader {
 public:
  RecordReader(std::string_view header, int64_t line) {
    record_.line = line;
    header = absl::StripLeadingAsciiWhitespace(header);
    const std::string_view id(
        header.begin(), std::ranges::find_if(header, absl::ascii_isspace));
    if (id.empty()) {
      fault_ = absl::InvalidArgumentError(
          "the header is empty; give the record an id after the >");
    } else if (id.size() > kMaxIdBytes) {
      fault_ = absl::InvalidArgumentError(absl::StrCat(
          "the id is longer than the limit of ", kMaxIdBytes, " bytes"));
    } else if (id.starts_with("P1;")) {
      fault_ = absl::InvalidArgumentError(
          "this is PIR, whose second line is no sequence; convert it to FASTA");
    } else {
      record_.id = id;
    }
  }

  bool failed() const { return !fault_.ok(); }

  void Add(std::string_view text, int64_t line) {
    const bool was_stopped = residues_.stopped();
    fault_ = StartsWithThreeLetterCodes(text)
                 ? absl::InvalidArgumentError(
                       "these are three-letter codes; write one letter for "
                       "each residue")
                 : residues_.Add(text);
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
  int64_t stop_line_ = 0;  // The last line, or that of the first *.
};

}  // namespace

std::string FastaRecord::Place() const {
  return absl::StrCat("line ", line, id.empty() ? "" : ", record ", id);
}

absl::Status ReadFasta(const std::filesystem::path& path,
                       absl::FunctionRef<absl::Status(FastaRecord&)> visit) {
  ABSL_ASSIGN_OR_RETURN(LineReader lines, LineReader::Open(path));
  std::optional<RecordReader> record;
  bool any = false;
  for (std::string_view line;;) {
    ABSL_ASSIGN_OR_RETURN(const bool more, lines.Next(line));
    if (!more) break;
    line = absl::StripAsciiWhitespace(absl::StripPrefix(line, kByteOrderMark));
    if (line.empty() || line.starts_with(';')) continue;
    if (absl::ConsumePrefix(&line, ">")) {
      if (record) {
        ABSL_RETURN_IF_ERROR(visit(record->Finish()));
      }
      record.emplace(line, lines.line_number());
      any = true;
    } else if (record) {
      record->Add(line, lines.line_number());
    } else if (!any) {
      return NotFasta(lines.line_number(), line);
    }
    // At once, since the rest of a bad record may be a whole genome.
    if (record && record->failed()) {
      ABSL_RETURN_IF_ERROR(visit(record->Finish()));
      record.reset();
    }
  }
  if (!any)
    return absl::InvalidArgumentError("it is empty: there is no FASTA record");
  return record ? visit(record->Finish()) : absl::OkStatus();
}

}  // namespace esmark
