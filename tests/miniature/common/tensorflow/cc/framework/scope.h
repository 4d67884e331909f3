#pragma once

#include "tensorflow/core/framework/tensor.h"

namespace tensorflow {

class Scope {
 public:
  static Scope NewRootScope();
};

// There is no graph: an operation computes its value at once.
struct Output {
  Tensor value;
};

}  // namespace tensorflow
