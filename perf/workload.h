#ifndef ESMARK_PERF_WORKLOAD_H_
#define ESMARK_PERF_WORKLOAD_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/models/description.h"

namespace esmark {

struct Workload {
  enum class Kind {
    kThroughput,  // Tokens a second.
    kLatency,     // Seconds for a request of one sequence.
    kStartUp,     // Seconds from starting the process to a first vector.
    kTokenizer,   // Residues a second.
  };

  std::string_view unit() const;
  bool higher_is_better() const {
    return kind == Kind::kThroughput || kind == Kind::kTokenizer;
  }
  std::string_view needs() const {
    return as_text || kind == Kind::kTokenizer ? "tokenize" : "";
  }

  std::string id;  // May hold "{model}".
  Kind kind;

  // The proteins of a round, of which fresh mutants are timed.
  std::function<std::vector<std::string>(const ModelShape&, int threads)>
      proteins;

  int batch_size = 0;    // Sequences in a request; zero is all of them.
  bool as_text = false;  // Whether the subject also tokenizes.
  bool tuned = false;    // Whether the subject may use its best settings.

  // Rises whenever figures stop being comparable with earlier ones.
  int version = 1;
};

// Every workload. Google Benchmark and `esmark bench` both run these.
const std::vector<Workload>& AllWorkloads();

// Looks up an id as it is defined. May return null.
const Workload* FindWorkload(std::string_view id);

}  // namespace esmark

#endif  // ESMARK_PERF_WORKLOAD_H_
