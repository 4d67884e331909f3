# Bazel downloads CUDA and cuDNN: make them the versions that are installed.
HERMETIC_CUDA_VERSION=${HERMETIC_CUDA_VERSION:-$(/opt/cuda/bin/nvcc --version |
  sed -n 's/.*release \([0-9.]*\),.*/\1.0/p')}
HERMETIC_CUDNN_VERSION=${HERMETIC_CUDNN_VERSION:-$(awk '/^#define CUDNN_(MAJOR|MINOR|PATCHLEVEL) / { print $3 }' \
  /usr/include/cudnn_version.h | paste -sd .)}
export HERMETIC_CUDA_VERSION HERMETIC_CUDNN_VERSION
