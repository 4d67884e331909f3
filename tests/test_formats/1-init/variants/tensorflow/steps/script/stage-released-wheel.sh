# Take the released wheel, and stop before compiling a library that would not fit it.
"$PYTHON" -m pip download --no-deps --only-binary :all: --dest "$STAGE/wheel" \
  "tensorflow==$VERSION"
wheel=$(_find_wheel)
"$PYTHON" -m pip install --force-reinstall --no-deps "$wheel"
"$PYTHON" -m pip install "$wheel"
abi=$(_tensorflow_abi)
if [[ $abi != 0 ]]; then
  echo "error: the released wheel should have the C++ ABI 0, but has $abi" >&2
  return 1
fi
