// Parses and formats sets of CPUs in Linux's list format, such as "0-3,8".

#ifndef ESMARK_HW_CPU_LIST_H_
#define ESMARK_HW_CPU_LIST_H_

#include <string>

#include "result/machine.h"

namespace esmark::internal {

// Returns an empty set if `list` is malformed.
CpuSet ParseCpus(const std::string& list);
std::string FormatCpus(const CpuSet& cpus);

}  // namespace esmark::internal

#endif  // ESMARK_HW_CPU_LIST_H_
