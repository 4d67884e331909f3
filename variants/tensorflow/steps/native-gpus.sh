# The choice `native` means this machine's GPUs. gfx000 is its CPU.
if [[ $TF_ROCM_AMDGPU_TARGETS == native ]]; then
  TF_ROCM_AMDGPU_TARGETS=$(PATH=$PATH:/opt/rocm/bin rocm_agent_enumerator | sed /gfx000/d | sort -u | paste -sd ,)
  : "${TF_ROCM_AMDGPU_TARGETS:?is native, but this machine has no AMD GPU}"
fi
echo "Compiling for $TF_ROCM_AMDGPU_TARGETS"
