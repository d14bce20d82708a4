#ifndef ESMARK_ENGINE_TEXT_FASTA_H_
#define ESMARK_ENGINE_TEXT_FASTA_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "engine/text/tokenizer.h"

namespace esmark {

inline constexpr size_t kMaxIdBytes = 4096;

struct FastaRecord {
  // Such as "line 3, record a".
  std::string Place() const;

  std::string id;    // The header up to its first blank.
  int64_t line = 0;  // Of the header, or of the fault.
  // With cls and eos; or what is wrong with this record.
  absl::StatusOr<TokenIds> protein;
};

// Streams a plain or gzipped FASTA file, or standard input for "-", and shows
// each record to `visit`. A bad record does not end the reading unless `visit`
// says so. A file that is not FASTA is InvalidArgument. No error names the
// file.
absl::Status ReadFasta(const std::filesystem::path& path,
                       absl::FunctionRef<absl::Status(FastaRecord&)> visit);

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_FASTA_H_
