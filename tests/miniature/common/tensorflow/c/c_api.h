#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TF_Status TF_Status;
typedef struct TF_Buffer {
  const void* data;
  size_t length;
} TF_Buffer;

const char* TF_Version(void);
TF_Status* TF_NewStatus(void);
TF_Buffer* TF_GetRegisteredKernelsForOp(const char* name, TF_Status* status);

/* The rest is the miniature's own. */

/* What reached the compiler, and the byte order, as KEY=VALUE words. */
const char* TF_MiniatureBuildInfo(void);
int TF_MiniatureAdd(int left, int right);
int TF_MiniatureCxx11Abi(void);

#ifdef __cplusplus
}
#endif
