#ifndef ESMARK_HW_MACHINE_H_
#define ESMARK_HW_MACHINE_H_

#include <string>

#include "result/result.h"

namespace esmark {

// Describes this machine for the records of a run.
MachineRecord DescribeMachine();

// Such as "Linux 6.1.0 x86_64".
std::string OperatingSystem();

}  // namespace esmark

#endif  // ESMARK_HW_MACHINE_H_
