#pragma once

#include <stddef.h>

typedef enum { kTfLiteOk, kTfLiteError } TfLiteStatus;
typedef struct TfLiteModel TfLiteModel;
typedef struct TfLiteInterpreter TfLiteInterpreter;
typedef struct TfLiteTensor TfLiteTensor;

const char *TfLiteVersion(void);
TfLiteModel *TfLiteModelCreate(const void *data, size_t size);
void TfLiteModelDelete(TfLiteModel *model);
TfLiteInterpreter *TfLiteInterpreterCreate(const TfLiteModel *model, const void *options);
void TfLiteInterpreterDelete(TfLiteInterpreter *interpreter);
TfLiteStatus TfLiteInterpreterAllocateTensors(TfLiteInterpreter *interpreter);
TfLiteStatus TfLiteInterpreterInvoke(TfLiteInterpreter *interpreter);
TfLiteTensor *TfLiteInterpreterGetInputTensor(TfLiteInterpreter *interpreter, int index);
const TfLiteTensor *TfLiteInterpreterGetOutputTensor(TfLiteInterpreter *interpreter, int index);
TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor *tensor, const void *data, size_t size);
TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor *tensor, void *data, size_t size);
