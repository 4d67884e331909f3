# For a Python that the tree has no requirements for, Bazel would take its default in silence.
if [[ $TF_PYTHON_VERSION && ! -f requirements_lock_${TF_PYTHON_VERSION/./_}.txt ]] &&
  compgen -G 'requirements_lock_*' >/dev/null; then
  echo "error: this release cannot be built for Python $TF_PYTHON_VERSION; it has" requirements_lock_* >&2
  return 1
fi
