load("//:rules.bzl", "op_library", "packer")
load("//:tensorflow_text/tftext.bzl", "LIBRARY")

op_library(LIBRARY)

packer("build_pip_package", "build_pip_package.sh", LIBRARY)
