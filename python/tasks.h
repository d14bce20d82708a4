// Runs the Python module's tasks. Each takes a JSON request and returns arrays.

#ifndef ESMARK_PYTHON_TASKS_H_
#define ESMARK_PYTHON_TASKS_H_

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "base/array.h"
#include "base/text/json.h"
#include "engine/engine.h"

namespace esmark::internal::python {

struct Answer {
  // Appends one of the result's arrays.
  void Add(const Array& array) {
    shapes.push_back(array.shape);
    values.insert(values.end(), array.values.begin(), array.values.end());
  }

  std::vector<std::vector<int64_t>> shapes;
  std::vector<float> values;  // The values of all arrays, concatenated.
  Json fields = Json::object();
  std::vector<std::string> warnings;
  std::atomic<double> share_done = 0;  // Another thread may read it.
};

// LoadForPython() loads the model that `request` names, and RunTask() runs the
// task that it names. Both throw if `request` lacks a field, or has one of the
// wrong type.
absl::StatusOr<Engine> LoadForPython(const Json& request, Answer& answer);
absl::Status RunTask(const Engine& engine, const Json& request, Answer& answer);

}  // namespace esmark::internal::python

#endif  // ESMARK_PYTHON_TASKS_H_
