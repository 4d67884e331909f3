load("@settings//:settings.bzl", "USE_PYWRAP_RULES")
load("//tensorflow:tensorflow.bzl", "shared_object")

package(default_visibility = ["//visibility:public"])

# The wheel's own libraries, each with those that it needs and its code.
LIBRARIES = {
    "libtensorflow_framework.so.2": ([], ["//tensorflow:framework"]),
    "libtensorflow_cc.so.2": (
        ["libtensorflow_framework.so.2"],
        [
            "//tensorflow:c_api",
            "//tensorflow:cc_api",
        ],
    ),
    "_pywrap_tensorflow_internal.so": (["libtensorflow_cc.so.2"], []),
}

[
    shared_object(name, name, needed, code)
    for name, (needed, code) in LIBRARIES.items()
    if USE_PYWRAP_RULES
]

filegroup(
    name = "pywrap_libraries",
    srcs = LIBRARIES.keys(),
) if USE_PYWRAP_RULES else None
