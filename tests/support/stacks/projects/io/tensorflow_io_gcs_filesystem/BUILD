load("//:rules.bzl", "op_library")

op_library("libtensorflow_io_gcs_filesystem.so")
