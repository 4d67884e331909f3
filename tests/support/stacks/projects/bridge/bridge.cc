#include <string>

#include "tensorflow/core/framework/tensor.h"

std::string Backend();

extern "C" int BackendLength() { return tensorflow::Tensor(Backend().size()).scalar<int>()(); }

extern "C" int IsGrapplerEnabled() { return GRAPPLER; }
