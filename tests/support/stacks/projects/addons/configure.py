import os
from pathlib import Path

import tensorflow  # noqa: F401


def write(line):
    with Path(".bazelrc").open("a") as file:
        print(line, file=file)


assert os.environ["TF_NEED_CUDA"] == "0"
write('build --action_env TF_SHARED_LIBRARY_NAME="libguessed.so"')
write('build --action_env TF_CXX11_ABI_FLAG="0"')
write("build --copt=-mavx")
