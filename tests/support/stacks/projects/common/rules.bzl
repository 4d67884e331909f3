"""A library of operations, and the script that packs it."""

_COMPILE = """g++ -shared -fPIC -Wl,-z,defs -o "$2" "$1" -I"$TF_HEADER_DIR" \
  -D_GLIBCXX_USE_CXX11_ABI="$TF_CXX11_ABI_FLAG" \
  -L"$TF_SHARED_LIBRARY_DIR" -l:"$TF_SHARED_LIBRARY_NAME" """

def _shell(ctx):
    if "-mavx" in ctx.fragments.cpp.copts:
        fail("unsupported option '-mavx' for target 'arm64-apple-darwin'")
    out = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.run_shell(
        inputs = ctx.files.srcs,
        outputs = [out],
        command = ctx.attr.cmd,
        arguments = [ctx.files.srcs[0].path, out.path],
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([out]))

shell = rule(
    _shell,
    attrs = {"cmd": attr.string(), "srcs": attr.label_list(allow_files = True)},
    fragments = ["cpp"],
)

def op_library(name):
    shell(name = name, srcs = ["//:op.cc"], cmd = _COMPILE, visibility = ["//visibility:public"])

def packer(name, script, library):
    shell(name = name, srcs = [script, library], cmd = 'install -m755 "$1" "$2"')
