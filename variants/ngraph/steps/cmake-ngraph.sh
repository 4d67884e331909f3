# Build nGraph with TensorFlow's C++ ABI, and install it among the artifacts.
abi=$(_tensorflow_abi)
tools=YES
[[ $(uname -s) != Darwin ]] || tools=NO
# A checkout may have brought a build of its own.
rm -rf build_cmake
mkdir build_cmake
cd build_cmake || return
cmake -G "Unix Makefiles" "${FLAGS[@]}" \
  -DNGRAPH_INSTALL_PREFIX="$PREFIX" \
  -DNGRAPH_USE_CXX_ABI="$abi" \
  -DNGRAPH_TOOLS_ENABLE="$tools" \
  ..
make -j"$JOBS"
make install
# Fedora's CMake chooses lib64, where the bridge looks only on CentOS.
[[ -e $PREFIX/lib ]] || ln -s lib64 "$PREFIX/lib"
