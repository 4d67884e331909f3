load(":tensorflow.bzl", "folder")

MORE_INPUTS = []

folder(
    name = "install_headers",
    srcs = [":headers"],
    out = "include",
    cmd = "find -L tensorflow -name '*.h' -exec cp -L --parents -t \"$1\" {} +",
    visibility = ["//visibility:public"],
)

