#ifndef ESMARK_ENGINE_RUNTIME_OPENMP_H_
#define ESMARK_ENGINE_RUNTIME_OPENMP_H_

namespace esmark {

// Starts LibTorch's OpenMP runtime, and spares this process the harm that the
// start can do. Call it before any tensor operation.
void StartOpenMp();

}  // namespace esmark

#endif  // ESMARK_ENGINE_RUNTIME_OPENMP_H_
