from pathlib import Path

import tensorflow  # noqa: F401

Path(".bazelrc").write_text(
    'build --action_env TF_SHARED_LIBRARY_NAME="libguessed.so"\n'
    'build:macos --copt="--target=x86_64-apple-macosx12.1"\n'
)
