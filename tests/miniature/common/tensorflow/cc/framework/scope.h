#pragma once

#include "tensorflow/core/public/session.h"

namespace tensorflow {

// An operation computes its value at once.
struct Output {
  Tensor value;
};

struct Scope {
  static Scope NewRootScope();
  Scope WithOpName(const char* op_name) const;
  Status ToGraphDef(GraphDef* out) const;

  GraphDef* graph;
  const char* name;
};

}  // namespace tensorflow
