#include <cstdio>
#include <memory>
#include <vector>

#include "tensorflow/cc/ops/standard_ops.h"
#include "tensorflow/core/framework/tensor.h"
#include "tensorflow/core/public/session.h"

int main() {
  using namespace tensorflow;
  Scope root = Scope::NewRootScope();
  ops::Add(root.WithOpName("sum"), ops::Const(root, 1), ops::Const(root, 2));
  GraphDef graph;
  std::unique_ptr<Session> session(NewSession(SessionOptions()));
  std::vector<Tensor> outputs;
  if (!root.ToGraphDef(&graph).ok() || !session->Create(graph).ok()) return 1;
  if (!session->Run({}, {"sum"}, {}, &outputs).ok()) return 1;
  std::printf("1 + 2 = %d\n", outputs[0].scalar<int>()());
  return 0;
}
