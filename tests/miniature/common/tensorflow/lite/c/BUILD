load("@settings//:settings.bzl", "VERSION_SUFFIX")
load("//tensorflow:tensorflow.bzl", "shared_object")

cc_library(
    name = "c_api",
    srcs = ["c_api.c"],
    hdrs = glob(["*.h"]) + [
        "//tensorflow:headers",
        "//tensorflow/lite/core/c:c_api.h",
    ],
    alwayslink = True,
    linkstatic = True,
    local_defines = ['MINIATURE_VERSION_SUFFIX=\\"%s\\"' % VERSION_SUFFIX],
)

shared_object(
    "libtensorflowlite_c.so",
    "libtensorflowlite_c.so",
    deps = [":c_api"],
)

filegroup(
    name = "tensorflowlite_c",
    srcs = ["libtensorflowlite_c.so"],
)
