
cc_library(
    name = "grpc",
    srcs = ["@grpc//:src/core/log.cc"],
    linkstatic = True,
)
