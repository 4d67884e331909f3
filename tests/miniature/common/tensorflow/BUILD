load("@settings//:settings.bzl", "VERSION_SUFFIX")
load(":tensorflow.bzl", "@C_LIBRARY_MACRO@", "tf_cc_shared_library")

package(default_visibility = ["//visibility:public"])

tf_cc_shared_library(
    name = "tensorflow_framework",
    framework_so = [],
    deps = [":framework"],
)

@C_LIBRARY_MACRO@(
    name = "tensorflow",
    deps = [":c_api"],
)

tf_cc_shared_library(
    name = "tensorflow_cc",
    deps = [
        ":c_api",
        ":cc_api",
    ],
)

filegroup(
    name = "headers",
    srcs = glob(["**/*.h"]),
)

filegroup(
    name = "python_sources",
    srcs = glob(["*.py"]),
)

[
    cc_library(
        name = name,
        srcs = [source],
        hdrs = [":headers"] + MORE_INPUTS,
        alwayslink = True,
        linkstatic = True,
        local_defines = ['MINIATURE_VERSION_SUFFIX=\\"%s\\"' % VERSION_SUFFIX],
    )
    for name, source in [
        ("framework", "core/framework/tensor.cc"),
        ("c_api", "c/c_api.cc"),
        ("cc_api", "cc/client/client_session.cc"),
    ]
]
