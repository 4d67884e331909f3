#include "tensorflow/cc/client/client_session.h"

#include "tensorflow/cc/ops/standard_ops.h"

namespace tensorflow {

Scope Scope::NewRootScope() { return {}; }

Output ops::Const(const Scope&, int value) { return {Tensor(value)}; }

ops::Add::Add(const Scope&, const Output& left, const Output& right)
    : Output{left.value + right.value} {}

ClientSession::ClientSession(const Scope&) {}

Status ClientSession::Run(const std::vector<Output>& fetches, std::vector<Tensor>* outputs) const {
  if (fetches.empty()) return {"nothing to fetch"};
  outputs->clear();
  for (const Output& fetch : fetches) outputs->push_back(fetch.value);
  return {nullptr};
}

}  // namespace tensorflow
