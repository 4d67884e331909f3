#include "tensorflow/core/framework/tensor.h"

extern "C" int Twice(int value) {
  const tensorflow::Tensor tensor(value);
  return (tensor + tensor).scalar<int>()();
}

extern "C" int Abi() { return _GLIBCXX_USE_CXX11_ABI; }
