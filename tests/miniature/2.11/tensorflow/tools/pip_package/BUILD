sh_binary(
    name = "build_pip_package",
    srcs = ["build_pip_package.sh"],
    data = [
        "//tensorflow:libtensorflow_framework.so",
        "//tensorflow/python:_pywrap_tensorflow_internal.so",
    ],
)
