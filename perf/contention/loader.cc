#include "perf/contention/loader.h"

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "engine/text/tokenizer.h"

namespace esmark::internal::perf {

void ServeLoader(const std::filesystem::path& database, std::istream& requests,
                 std::ostream& replies) {
  int scans = 0;
  for (size_t wanted = 0; requests >> scans >> wanted;) {
    size_t residues = 0;
    TokenIds chosen;
    for (int scan = 0; scan < scans; ++scan) {
      std::ifstream file(database);
      size_t index = 0;
      for (std::string line; std::getline(file, line); ++index) {
        TokenIds ids = Tokenize(line);
        residues += ids.size() - 2;
        if (index == wanted) chosen = std::move(ids);
      }
    }
    replies << residues << " " << absl::StrJoin(chosen, " ") << "\n"
            << std::flush;
  }
}

}  // namespace esmark::internal::perf
