#pragma once

#include "tensorflow/cc/framework/scope.h"

namespace tensorflow {
namespace ops {

Output Const(const Scope& scope, int value);

struct Add : Output {
  Add(const Scope& scope, const Output& left, const Output& right);
};

}  // namespace ops
}  // namespace tensorflow
