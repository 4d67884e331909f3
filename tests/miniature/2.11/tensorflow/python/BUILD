load("//tensorflow:tensorflow.bzl", "shared_object")

package(default_visibility = ["//visibility:public"])

shared_object(
    name = "_pywrap_tensorflow_internal.so",
    srcs = ["//tensorflow:libtensorflow_framework.so.@MAJOR@"],
    soname = "_pywrap_tensorflow_internal.so",
    deps = ["//tensorflow:c_api"],
)
