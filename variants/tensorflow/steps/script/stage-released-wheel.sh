# Take the released wheel, and stop before compiling a library that would not fit it.
"$PYTHON" -m pip download --no-deps --only-binary :all: --dest "$STAGE/wheel" \
  "tensorflow==$VERSION"
wheel=$(_find_wheel)
"$PYTHON" -m pip install --force-reinstall --no-deps "$wheel"
"$PYTHON" -m pip install "$wheel"
abi=$(_tensorflow_abi)
# Linux has both: gcc 4.8 built 1.14's wheel for Python 3.6, and gcc 5 that for 3.7.
if [[ $(uname -s) == Darwin ]]; then
  :
elif [[ $abi == 0 ]]; then
  echo "This Python's wheel has the C++ ABI of gcc 4.8. That of Python 3.7 suits a later gcc."
  _require gcc '>=4.8' '<4.9'
else
  _require gcc '>=5'
fi
printf '\n%s\n' "build --cxxopt=-D_GLIBCXX_USE_CXX11_ABI=$abi" >>.bazelrc
