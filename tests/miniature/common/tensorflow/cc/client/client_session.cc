#include "tensorflow/cc/client/client_session.h"

#include <cstring>

#include "tensorflow/cc/ops/standard_ops.h"

namespace tensorflow {

Scope Scope::NewRootScope() { return {new GraphDef, ""}; }

Scope Scope::WithOpName(const char* op_name) const { return {graph, op_name}; }

Status Scope::ToGraphDef(GraphDef* out) const {
  *out = *graph;
  return {nullptr};
}

Output ops::Const(const Scope&, int value) { return {Tensor(value)}; }

ops::Add::Add(const Scope& scope, const Output& left, const Output& right)
    : Output{left.value + right.value} {
  scope.graph->name = scope.name;
  scope.graph->value = value;
}

Session* NewSession(const SessionOptions&) { return new Session; }

Status Session::Create(const GraphDef& graph) {
  graph_ = graph;
  return {nullptr};
}

Status Session::Run(const Names&, const Names& fetches, const Names&,
                    std::vector<Tensor>* outputs) const {
  if (fetches.size() != 1 || std::strcmp(fetches[0], graph_.name)) return {"no such node"};
  *outputs = {graph_.value};
  return {nullptr};
}

ClientSession::ClientSession(const Scope&) {}

Status ClientSession::Run(const std::vector<Output>& fetches, std::vector<Tensor>* outputs) const {
  if (fetches.empty()) return {"nothing to fetch"};
  outputs->clear();
  for (const Output& fetch : fetches) outputs->push_back(fetch.value);
  return {nullptr};
}

}  // namespace tensorflow
