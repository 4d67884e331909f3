// Takes any model for one dense layer of three units, with its weights and bias in buffers 1 and 2.
#include "tensorflow/lite/c/c_api.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/core/public/version.h"

enum { UNITS = 3, MODEL_BUFFERS = 4, BUFFER_DATA = 0 };

struct TfLiteModel { float weights[UNITS][UNITS], bias[UNITS]; };
struct TfLiteTensor { float values[UNITS]; };
struct TfLiteInterpreter { const TfLiteModel *model; TfLiteTensor input, output; };

// A flatbuffer is tables and vectors, which lead to each other by offsets.
static const char *follow(const char *at) { return at + *(const uint32_t *)at; }

static const char *field(const char *table, int number) {
  const uint16_t *offsets = (const uint16_t *)(table - *(const int32_t *)table);
  return follow(table + offsets[2 + number]);
}

static const char *buffer(const char *file, int number) {
  const char *buffers = field(follow(file), MODEL_BUFFERS) + 4;
  return field(follow(buffers + 4 * number), BUFFER_DATA) + 4;
}

const char *TfLiteVersion(void) { return TF_VERSION_STRING MINIATURE_VERSION_SUFFIX; }

TfLiteModel *TfLiteModelCreate(const void *data, size_t size) {
  if (size < 8 || memcmp((const char *)data + 4, "TFL3", 4)) return NULL;
  TfLiteModel *model = malloc(sizeof *model);
  memcpy(model->weights, buffer(data, 1), sizeof model->weights);
  memcpy(model->bias, buffer(data, 2), sizeof model->bias);
  return model;
}

void TfLiteModelDelete(TfLiteModel *model) { free(model); }

TfLiteInterpreter *TfLiteInterpreterCreate(const TfLiteModel *model, const void *options) {
  TfLiteInterpreter *interpreter = calloc(1, sizeof *interpreter);
  interpreter->model = model;
  return interpreter;
}

void TfLiteInterpreterDelete(TfLiteInterpreter *interpreter) { free(interpreter); }

TfLiteStatus TfLiteInterpreterAllocateTensors(TfLiteInterpreter *interpreter) { return kTfLiteOk; }

TfLiteStatus TfLiteInterpreterInvoke(TfLiteInterpreter *interpreter) {
  for (int row = 0; row < UNITS; row++) {
    float sum = interpreter->model->bias[row];
    for (int column = 0; column < UNITS; column++) {
      sum += interpreter->model->weights[row][column] * interpreter->input.values[column];
    }
    interpreter->output.values[row] = sum > 0 ? sum : 0;
  }
  return kTfLiteOk;
}

TfLiteTensor *TfLiteInterpreterGetInputTensor(TfLiteInterpreter *interpreter, int index) {
  return &interpreter->input;
}

const TfLiteTensor *TfLiteInterpreterGetOutputTensor(TfLiteInterpreter *interpreter, int index) {
  return &interpreter->output;
}

TfLiteStatus TfLiteTensorCopyFromBuffer(TfLiteTensor *tensor, const void *data, size_t size) {
  if (size != sizeof tensor->values) return kTfLiteError;
  memcpy(tensor->values, data, size);
  return kTfLiteOk;
}

TfLiteStatus TfLiteTensorCopyToBuffer(const TfLiteTensor *tensor, void *data, size_t size) {
  if (size != sizeof tensor->values) return kTfLiteError;
  memcpy(data, tensor->values, size);
  return kTfLiteOk;
}
