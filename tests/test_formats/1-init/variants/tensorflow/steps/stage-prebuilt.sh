# Stage a wheel that is already built. Libraries that lie beside it win over its own.
mkdir -p "$STAGE/wheel" "$STAGE/lib"
cp ./*.whl "$STAGE/wheel"
wheel=$(_find_wheel)
for name in libtensorflow libtensorflow_cc libtensorflow_framework; do
  name=$(_library_file "$name" "${VERSION%%.*}")
  if [[ -e $name ]]; then
    install -m755 "$name" "$STAGE/lib/$name"
  elif [[ $name != libtensorflow.* ]]; then
    unzip -qj "$wheel" "tensorflow/$name" -d "$STAGE/lib"
  fi
done
licence_file=$(unzip -Z1 "$wheel" | grep -E '^([^/]*\.dist-info/(licenses/)?|tensorflow/include/)LICENSE' | sed -n 1p)
unzip -p "$wheel" "${licence_file:?the wheel has no licence file}" >"$STAGE/LICENSE"
