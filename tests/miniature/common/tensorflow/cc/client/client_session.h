#pragma once

#include <vector>

#include "tensorflow/cc/framework/scope.h"

namespace tensorflow {

class ClientSession {
 public:
  explicit ClientSession(const Scope& scope);
  Status Run(const std::vector<Output>& fetches, std::vector<Tensor>* outputs) const;
};

}  // namespace tensorflow
