# Build the bridge against the artifacts. Its CMake asks the venv's TensorFlow for the ABI.
rm -rf build_cmake
mkdir build_cmake
cd build_cmake || return
cmake -G "Unix Makefiles" "${FLAGS[@]}" \
  -DNGRAPH_TF_INSTALL_PREFIX="$PREFIX" \
  -DNGRAPH_ARTIFACTS_DIR="$PREFIX" \
  -DTF_SRC_DIR="$TREES/tensorflow" \
  -DUNIT_TEST_TF_CC_DIR="$PREFIX/tensorflow" \
  ..
make -j"$JOBS" install
mv python/dist "$STAGE/wheel"
