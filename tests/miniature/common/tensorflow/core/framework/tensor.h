#pragma once

namespace tensorflow {

// One integer. Its code is in libtensorflow_framework, which its users must therefore link.
class Tensor {
 public:
  explicit Tensor(int value = 0);
  Tensor operator+(const Tensor& other) const;

  template <typename T>
  struct Scalar {
    T value;
    T operator()() const { return value; }
  };

  template <typename T>
  Scalar<T> scalar() const {
    return {static_cast<T>(value())};
  }

 private:
  int value() const;
  int value_;
};

}  // namespace tensorflow
