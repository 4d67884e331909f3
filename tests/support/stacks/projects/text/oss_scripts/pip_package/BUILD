load("//:rules.bzl", "op_library", "packer")
load("//:tensorflow_text/tftext.bzl", "LIBRARY")

op_library(LIBRARY)

packer(
    name = "build_pip_package",
    library = LIBRARY,
    script = "build_pip_package.sh",
)
