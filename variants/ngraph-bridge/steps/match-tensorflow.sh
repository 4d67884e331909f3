# A bridge compiles only against the TensorFlow that its own build script names.
wanted=$(sed -n 's/^ *tf_version = "v\(.*\)"/\1/p' build_ngtf.py)
if [[ $wanted != "$VERSION" ]]; then
  echo "error: this bridge is for TensorFlow ${wanted:-of no stated version}, not $VERSION" >&2
  echo "  v0.16.0-rc2 is for 1.14.0: check that out, or start in an empty folder to have it fetched" >&2
  return 1
fi
