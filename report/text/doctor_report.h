#ifndef ESMARK_REPORT_TEXT_DOCTOR_REPORT_H_
#define ESMARK_REPORT_TEXT_DOCTOR_REPORT_H_

#include <string>

#include "hw/doctor/doctor.h"
#include "result/machine.h"

namespace esmark::internal::report {

// Returns the findings of `esmark doctor` as text for a terminal.
std::string RenderDoctorReport(const MachineRecord& machine,
                               const DoctorReport& doctor_report);

}  // namespace esmark::internal::report

#endif  // ESMARK_REPORT_TEXT_DOCTOR_REPORT_H_
