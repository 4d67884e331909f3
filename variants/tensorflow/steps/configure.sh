# The environment answers configure's questions; with no input, it cannot wait on another.
export PYTHON_BIN_PATH=${PYTHON_BIN_PATH:-$PYTHON}
./configure </dev/null
