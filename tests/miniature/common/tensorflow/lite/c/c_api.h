#include "tensorflow/lite/core/c/c_api.h"
