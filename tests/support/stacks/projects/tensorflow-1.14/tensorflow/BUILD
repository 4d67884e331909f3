
cc_library(
    name = "grpc",
    srcs = ["@grpc//:src/core/log.cc"],
    alwayslink = True,
    linkstatic = True,
)
