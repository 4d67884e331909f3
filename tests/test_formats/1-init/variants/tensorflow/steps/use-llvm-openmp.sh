# --config=mkl links to Intel's name for OpenMP; Arch has it under LLVM's.
for library in "$STAGE"/lib/*; do
  patchelf --replace-needed libiomp5.so libomp.so "$library"
done
