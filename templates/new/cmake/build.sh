cmake -S . -B build -DCMAKE_BUILD_TYPE=None -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DCMAKE_INSTALL_LIBDIR="${LIBDIR#"$PREFIX"/}"
cmake --build build --parallel "$JOBS"
env DESTDIR="$STAGE/root" cmake --install build
cp LICENSE "$STAGE"
