# Bazel downloads a Python of its own: make it the version that will load the wheel.
TF_PYTHON_VERSION=${TF_PYTHON_VERSION:-$("$PYTHON" -c 'import sys; print("%d.%d" % sys.version_info[:2])')}
export TF_PYTHON_VERSION
