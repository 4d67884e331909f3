# On a Mac the libraries of operations end in .dylib, but the tree says .so everywhere.
[[ $(uname -s) == Darwin ]] || return 0
rules=tensorflow_text/tftext.bzl
load="\(load_op_library.*\)\.so'"
if ! grep -q '"\.so"' "$rules" || ! grep -rq "$load" tensorflow_text/python; then
  echo "error: $rules or tensorflow_text/python no longer names .so files" >&2
  return 1
fi
sed -i.orig 's/"\.so"/".dylib"/' "$rules"
find tensorflow_text/python -name '*.py' -exec sed -i.orig "s/$load/\1.dylib'/" {} +
find tensorflow_text -name '*.orig' -delete
