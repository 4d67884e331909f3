#pragma once

#ifdef __cplusplus
extern "C" {
#endif

const char* TF_Version(void);

/* The rest is the miniature's own. */

/* What reached the compiler, and the byte order, as KEY=VALUE words. */
const char* TF_MiniatureBuildInfo(void);
int TF_MiniatureAdd(int left, int right);
int TF_MiniatureCxx11Abi(void);

#ifdef __cplusplus
}
#endif
