#include <cstdio>
#include <vector>

#include "tensorflow/cc/client/client_session.h"
#include "tensorflow/cc/ops/standard_ops.h"
#include "tensorflow/core/framework/tensor.h"

int main() {
  using namespace tensorflow;
  Scope root = Scope::NewRootScope();
  auto sum = ops::Add(root, ops::Const(root, 1), ops::Const(root, 2));
  ClientSession session(root);
  std::vector<Tensor> outputs;
  if (!session.Run({sum}, &outputs).ok()) return 1;
  std::printf("1 + 2 = %d\n", outputs[0].scalar<int>()());
  return 0;
}
