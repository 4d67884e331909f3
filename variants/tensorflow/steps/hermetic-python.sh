# Bazel downloads a Python of its own: make it the version that will load the wheel.
TF_PYTHON_VERSION=${TF_PYTHON_VERSION:-$("$PYTHON" -c 'import sys; print("%d.%d" % sys.version_info[:2])')}
export TF_PYTHON_VERSION
# For one that the tree has no requirements for, Bazel would take its default in silence.
if compgen -G 'requirements_lock_*' >/dev/null && [[ ! -f requirements_lock_${TF_PYTHON_VERSION/./_}.txt ]]; then
  echo "error: this release cannot be built for Python $TF_PYTHON_VERSION; it has" requirements_lock_* >&2
  return 1
fi
