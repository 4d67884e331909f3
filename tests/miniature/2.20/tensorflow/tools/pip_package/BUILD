load("@settings//:settings.bzl", "WHEEL_NAME")
load("//tensorflow:tensorflow.bzl", "folder")
load("//tensorflow:tf_version.bzl", "TF_VERSION", "TF_VERSION_SUFFIX")

folder(
    name = "wheel",
    srcs = [
        "setup.py.tpl",
        "write_wheel.py",
        "//:LICENSE",
        "//tensorflow:headers",
        "//tensorflow:python_sources",
        "//tensorflow/python:pywrap_libraries",
    ],
    out = "wheel_house",
    arguments = [
        WHEEL_NAME,
        TF_VERSION + TF_VERSION_SUFFIX,
    ],
    cmd = """
        set -eu
        stage=$(mktemp -d)
        trap 'rm -rf "$stage"' EXIT
        write_wheel=("$PYTHON_BIN_PATH" tensorflow/tools/pip_package/write_wheel.py)
        "${write_wheel[@]}" stage "$stage" "$2"/tensorflow/python/{*.so,*.so.2}
        "${write_wheel[@]}" pack "$stage" "$1" "$3" "$4"
    """,
)
