load("//:rules.bzl", "op_library", "packer")

op_library("_ops.so")

packer(
    name = "build_pip_pkg",
    library = ":_ops.so",
    script = "build_pip_pkg.sh",
)

