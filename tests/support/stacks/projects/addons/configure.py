import os
from pathlib import Path

import tensorflow  # noqa: F401

assert os.environ["TF_NEED_CUDA"] == "0"
Path(".bazelrc").write_text(
    'build --action_env TF_SHARED_LIBRARY_NAME="libguessed.so"\n'
    'build --action_env TF_CXX11_ABI_FLAG="0"\n'
)
