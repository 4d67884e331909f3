# Take the wheel and the two libraries of an earlier build.
mkdir -p "$STAGE/wheel" "$STAGE/lib"
for pattern in '*.whl' 'libtensorflow_cc*' 'libtensorflow_framework*'; do
  if [[ -z $(find "$SOURCE_BUILT/" -maxdepth 1 -name "$pattern") ]]; then
    echo "error: $SOURCE_BUILT has no $pattern" >&2
    return 1
  fi
done
cp "$SOURCE_BUILT"/*.whl "$STAGE/wheel"
cp "$SOURCE_BUILT"/libtensorflow_* "$STAGE/lib"
