#pragma once

#include <vector>

#include "tensorflow/core/framework/tensor.h"

namespace tensorflow {

struct Status {
  const char* error;
  bool ok() const { return error == nullptr; }
};

// All that is kept of a graph: its last sum.
struct GraphDef {
  const char* name = "";
  Tensor value;
};

class Session {
 public:
  using Names = std::vector<const char*>;
  Status Create(const GraphDef& graph);
  Status Run(const Names& feeds, const Names& fetches, const Names& targets,
             std::vector<Tensor>* outputs) const;

 private:
  GraphDef graph_;
};

struct SessionOptions {};
Session* NewSession(const SessionOptions& options);

}  // namespace tensorflow
