# Configure nGraph once before TensorFlow is built. That finds a missing CUDA, MPI or PlaidML.
for flag in "${FLAGS[@]}"; do
  case $flag in
    -DNGRAPH_TARGET_ARCH=*) march=${flag#*=} ;;
    -DNGRAPH_TUNE_ARCH=*) mtune=${flag#*=} ;;
  esac
done
# CMake itself tests the compiler without these two.
if ! "${CXX:-c++}" -Werror -march="${march:-native}" -mtune="${mtune:-native}" -fsyntax-only -x c++ /dev/null; then
  echo "error: the compiler cannot build for target_arch=$march" >&2
  return 1
fi
mkdir "$STAGE/build"
tree=$PWD
cd "$STAGE/build" || return
cmake -G "Unix Makefiles" "${FLAGS[@]}" "$tree"
