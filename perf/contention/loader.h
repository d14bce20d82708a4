// The main loop of `esmark loader`, the worker process of the pipeline
// benchmark.

#ifndef ESMARK_PERF_CONTENTION_LOADER_H_
#define ESMARK_PERF_CONTENTION_LOADER_H_

#include <filesystem>
#include <istream>
#include <ostream>

namespace esmark::internal::perf {

// Answers each line of `requests`, which holds a number of scans and the index
// of a record. Each scan reads and tokenizes all of `database`, which has one
// sequence per line. The reply is the number of residues seen, followed by the
// token ids of that record.
void ServeLoader(const std::filesystem::path& database, std::istream& requests,
                 std::ostream& replies);

}  // namespace esmark::internal::perf

#endif  // ESMARK_PERF_CONTENTION_LOADER_H_
