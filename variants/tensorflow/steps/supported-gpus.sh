# With no choice of GPUs, take all that Arch's ROCm supports. Other systems lack that program.
: "${TF_ROCM_AMDGPU_TARGETS:=$(rocm-supported-gfx -d , || echo gfx900,gfx906,gfx908,gfx90a,gfx942,gfx1030,gfx1100)}"
