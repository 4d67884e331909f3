#include "tensorflow/c/c_api.h"

#include <cstddef>  // defines _GLIBCXX_USE_CXX11_ABI

#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/public/version.h"

#if __has_include("tensorflow/op_list.h")
#include "tensorflow/op_list.h"
#endif

#define QUOTE(...) #__VA_ARGS__
#define TEXT(...) QUOTE(__VA_ARGS__)

// "1" if the macro is defined as 1. An undefined one is quoted as its own, longer, name.
#define ON(macro) (sizeof TEXT(macro) == sizeof "1" ? "1" : "0")

#ifndef MINIATURE_OPS
#define MINIATURE_OPS
#endif

#ifndef MINIATURE_AMDGPU
#define MINIATURE_AMDGPU
#endif

const char* TF_Version() { return TF_VERSION_STRING MINIATURE_VERSION_SUFFIX; }

TF_Status* TF_NewStatus() { return nullptr; }

TF_Buffer* TF_GetRegisteredKernelsForOp(const char*, TF_Status*) {
#if TENSORFLOW_USE_ROCM || GOOGLE_CUDA
  static const char devices[] = "\022\003CPU\022\003GPU";
#else
  static const char devices[] = "\022\003CPU";
#endif
  static TF_Buffer kernels = {devices, sizeof devices - 1};
  return &kernels;
}

const char* TF_MiniatureBuildInfo() {
  static char text[1024];
  volatile int one = 1;
  const bool little = *reinterpret_cast<volatile char*>(&one);
  __builtin_snprintf(
      text, sizeof text,
      "rocm=%s cuda=%s clang=%s mkl=%s avx=%s avx2=%s bmi2=%s optimized=%s amdgpu=%s ops=%s"
      " byteorder=%s",
      ON(TENSORFLOW_USE_ROCM), ON(GOOGLE_CUDA), ON(MINIATURE_CLANG), ON(INTEL_MKL), ON(__AVX__),
      ON(__AVX2__), ON(__BMI2__), ON(__OPTIMIZE__), TEXT(MINIATURE_AMDGPU),
      TEXT(MINIATURE_OPS), little ? "little" : "big");
  return text;
}

int TF_MiniatureAdd(int left, int right) {
  return (tensorflow::Tensor(left) + tensorflow::Tensor(right)).scalar<int>()();
}

int TF_MiniatureCxx11Abi() { return _GLIBCXX_USE_CXX11_ABI; }
