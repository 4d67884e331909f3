load("//:rules.bzl", "op_library", "packer")

op_library("_ops.so")

packer("build_pip_pkg", "build_pip_pkg.sh", ":_ops.so")

