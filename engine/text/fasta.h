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

struct FastaOptions {
  // What a record is called.
  enum class Ids {
    kWord,    // Its header up to the first blank.
    kHeader,  // Its whole header.
    kNumber,  // Its place in the file.
  };

  Ids ids = Ids::kWord;
  int64_t first_number = 1;
  bool may_be_empty = false;
};

struct FastaRecord {
  // Such as "line 3, record a".
  std::string Place() const;

  std::string id;
  int64_t line = 0;  // Of the header, or of the fault.
  // With cls and eos; or what is wrong with this record.
  absl::StatusOr<TokenIds> protein;
  size_t header_hash = 0;
  bool is_too_long = false;  // Whether that is what is wrong.
};

// Streams a plain or compressed FASTA file, or standard input for "-", and
// shows each record to `visit`. A bad record does not end the reading unless
// `visit` says so. A file that is not FASTA is InvalidArgument. No error names
// the file.
absl::Status ReadFasta(const std::filesystem::path& path,
                       absl::FunctionRef<absl::Status(FastaRecord&)> visit,
                       const FastaOptions& options = {});

}  // namespace esmark

#endif  // ESMARK_ENGINE_TEXT_FASTA_H_
