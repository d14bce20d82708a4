// A streaming reader of FASTA files.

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

namespace esmark::internal {

inline constexpr size_t kMaxIdBytes = 4096;

struct FastaOptions {
  // How a record's id is chosen.
  enum class Ids {
    kWord,    // Its header up to the first white space.
    kHeader,  // Its whole header.
    kNumber,  // Its number, counting from `first_number`.
  };

  Ids ids = Ids::kWord;
  int64_t first_number = 1;
  bool may_be_empty = false;
};

struct FastaRecord {
  // Returns a location for messages, such as "line 3, record a".
  std::string Place() const;

  std::string id;
  int64_t line = 0;  // The line of the header, or of the error.
  // The token ids, including cls and eos, or the error in this record.
  absl::StatusOr<TokenIds> protein;
  size_t header_hash = 0;
  bool is_too_long = false;  // Whether the error is exceeding kMaxResidues.
};

// Streams a plain or compressed FASTA file, or standard input for "-", and
// calls `visit` on each record. An invalid record stops the reading only if
// `visit` returns an error. Returns InvalidArgument if the file is not FASTA.
// Error messages do not include the file's name.
absl::Status ReadFasta(const std::filesystem::path& path,
                       absl::FunctionRef<absl::Status(FastaRecord&)> visit,
                       const FastaOptions& options = {});

}  // namespace esmark::internal

#endif  // ESMARK_ENGINE_TEXT_FASTA_H_
