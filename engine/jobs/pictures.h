// What a job hands over to be drawn, when its output is a page.

#ifndef ESMARK_ENGINE_JOBS_PICTURES_H_
#define ESMARK_ENGINE_JOBS_PICTURES_H_

#include <string>
#include <vector>

namespace esmark::jobs {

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
  // If that column holds two words, those. The values are then 0 and 1.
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
    // The likeliest first. Unlikely ones are left out.
    std::vector<Pair> pairs;
  };

  std::string model;
  std::vector<Map> maps;
};

}  // namespace esmark::jobs

#endif  // ESMARK_ENGINE_JOBS_PICTURES_H_
