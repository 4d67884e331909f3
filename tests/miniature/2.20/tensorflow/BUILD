# Of every compile, as a generated header and the compiler's wrapper are in the real tree.
MORE_INPUTS = [
    ":op_list.h",
    "@settings//:toolchain.h",
]

genrule(
    name = "op_list",
    outs = ["op_list.h"],
    cmd = "$(location @local_xla//:list_ops) >$@",
    tools = ["@local_xla//:list_ops"],
)

