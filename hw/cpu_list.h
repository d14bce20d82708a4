// Sets of CPUs as Linux writes them, such as "0-3,8".

#ifndef ESMARK_HW_CPU_LIST_H_
#define ESMARK_HW_CPU_LIST_H_

#include <string>

#include "result/machine.h"

namespace esmark {

// Text that is no such list gives no CPUs.
CpuSet ParseCpus(const std::string& list);
std::string FormatCpus(const CpuSet& cpus);

}  // namespace esmark

#endif  // ESMARK_HW_CPU_LIST_H_
