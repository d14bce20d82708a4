#ifndef ESMARK_REPORT_TEXT_EXAMINATION_H_
#define ESMARK_REPORT_TEXT_EXAMINATION_H_

#include <string>

#include "hw/doctor/doctor.h"
#include "result/machine.h"

namespace esmark {

// What `doctor` found, for a terminal.
std::string RenderExamination(const MachineRecord& machine,
                              const Examination& examination);

}  // namespace esmark

#endif  // ESMARK_REPORT_TEXT_EXAMINATION_H_
