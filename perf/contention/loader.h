// The body of a pipeline's worker process, `esmark loader`.

#ifndef ESMARK_PERF_CONTENTION_LOADER_H_
#define ESMARK_PERF_CONTENTION_LOADER_H_

#include <filesystem>
#include <istream>
#include <ostream>

namespace esmark::perf {

// Answers each line of `requests`, which is a number of scans and the index of
// a record. In a scan it reads and tokenizes all of `database`, which has a
// sequence on each line. The answer is the residues that it saw, then that
// record's ids.
void ServeLoader(const std::filesystem::path& database, std::istream& requests,
                 std::ostream& replies);

}  // namespace esmark::perf

#endif  // ESMARK_PERF_CONTENTION_LOADER_H_
