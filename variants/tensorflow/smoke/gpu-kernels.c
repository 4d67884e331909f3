/* A build for a GPU registers its kernels even where there is none to run them. */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <tensorflow/c/c_api.h>

int main(void) {
  TF_Buffer* kernels = TF_GetRegisteredKernelsForOp("MatMul", TF_NewStatus());
  /* The answer is a protocol buffer, and this is a kernel's device_type in it. */
  const char device[] = "\x12\x03GPU";
  int found = kernels && memmem(kernels->data, kernels->length, device, strlen(device));
  puts(found ? "MatMul has a GPU kernel" : "the library was built for the CPU alone");
  return 0;
}
