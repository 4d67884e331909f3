#include "tensorflow/core/framework/tensor.h"

namespace tensorflow {

Tensor::Tensor(int value) : value_(value) {}

Tensor Tensor::operator+(const Tensor& other) const { return Tensor(value_ + other.value_); }

int Tensor::value() const { return value_; }

}  // namespace tensorflow
