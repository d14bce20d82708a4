// The data that a job passes to the renderer when its output is an HTML page.

#ifndef ESMARK_ENGINE_JOBS_PICTURES_H_
#define ESMARK_ENGINE_JOBS_PICTURES_H_

#include <string>
#include <vector>

namespace esmark::internal::jobs {

// The data for a heat map of one protein's single substitutions.
struct ScorePicture {
  struct Cell {
    int residue = 0;  // From 0.
    char mutant = 0;
    double score = 0;
  };

  // A variant that has both a score and a measurement.
  struct Measured {
    std::string variant;
    double score = 0;
    double value = 0;
  };

  std::string id;
  std::string wild_type;
  int offset = 1;
  std::string model;
  std::string method;
  std::vector<Cell> cells;
  std::vector<std::string> remarks;
  std::string measured_column;
  // If the measured column holds two class names instead of numbers, these are
  // the names, and each Measured::value is 0 or 1.
  std::vector<std::string> classes;
  std::vector<Measured> measured;
};

struct ContactPicture {
  struct Pair {
    int first = 0;  // From 0, and below `second`.
    int second = 0;
    float probability = 0;
  };
  struct Map {
    std::string id;
    std::string sequence;  // One letter for each residue.
    // Sorted by decreasing probability. Unlikely pairs are omitted.
    std::vector<Pair> pairs;
  };

  std::string model;
  std::vector<Map> maps;
};

}  // namespace esmark::internal::jobs

#endif  // ESMARK_ENGINE_JOBS_PICTURES_H_
