// What CUDA's compiler provides, for compiling a kernel's source as a library of the host. One
// thread of the "GPU" runs at a time, so atomics need no care.
#pragma once

extern "C" {

struct {
  unsigned x;
} threadIdx, blockIdx, gridDim;
void (*__syncthreads)();

// clang-format off
#define RF_DECLARE(name) float name##f(float); double name(double);
#define RF_DECLARE_OF_TWO(name) float name##f(float, float); double name(double, double);
RF_DECLARE(exp) RF_DECLARE(expm1) RF_DECLARE(log) RF_DECLARE(log1p) RF_DECLARE(erf) RF_DECLARE(erfc)
RF_DECLARE(sin) RF_DECLARE(cos) RF_DECLARE(tan) RF_DECLARE(asin) RF_DECLARE(acos) RF_DECLARE(atan)
RF_DECLARE(sinh) RF_DECLARE(cosh) RF_DECLARE(tanh) RF_DECLARE(asinh) RF_DECLARE(acosh)
RF_DECLARE(atanh) RF_DECLARE(fabs) RF_DECLARE(sqrt) RF_DECLARE(floor) RF_DECLARE(ceil)
RF_DECLARE(rint) RF_DECLARE(trunc)
RF_DECLARE_OF_TWO(atan2) RF_DECLARE_OF_TWO(pow) RF_DECLARE_OF_TWO(fmod) RF_DECLARE_OF_TWO(copysign)
    // clang-format on
    float fmaf(float, float, float);
double fma(double, double, double);
}

#define __shared__ static
#define __popcll __builtin_popcountll
#define memcpy __builtin_memcpy
#define RF_KERNEL(name, Arguments)                          \
  extern "C" const long kArgumentBytes = sizeof(Arguments); \
  extern "C" void name(const Arguments& arguments)

inline double erfcx(double x) { return __builtin_expl(1.0L * x * x) * __builtin_erfcl(x); }
inline float erfcxf(float x) { return erfcx(x); }

template <typename T>
void atomicAdd(T* place, T value) {
  *place += value;
}

template <typename T>
void atomicMax(T* place, T value) {
  if (value > *place) *place = value;
}

template <typename T>
T atomicCAS(T* place, T expected, T value) {
  return __sync_val_compare_and_swap(place, expected, value);
}
