#pragma once

#include <vector>

#include "tensorflow/cc/framework/scope.h"

namespace tensorflow {

struct Status {
  const char* error;
  bool ok() const { return error == nullptr; }
};

class ClientSession {
 public:
  explicit ClientSession(const Scope& scope);
  Status Run(const std::vector<Output>& fetches, std::vector<Tensor>* outputs) const;
};

}  // namespace tensorflow
