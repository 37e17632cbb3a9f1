#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace earshot {

/// While it lives, this thread takes denormal numbers for zero. Decaying averages reach them in silence,
/// and x86 processors then slow down many times over.
class FlushDenormals {
 public:
#ifdef __SSE__
  FlushDenormals() { _mm_setcsr(saved_ | kFlushToZeroAndDenormalsAreZero); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
#else
  FlushDenormals() {}
#endif
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
#ifdef __SSE__
  static constexpr unsigned kFlushToZeroAndDenormalsAreZero = 0x8040;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace earshot
