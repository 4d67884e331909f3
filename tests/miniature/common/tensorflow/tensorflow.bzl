"""Shared libraries with their links, and folders that a command fills."""

load("@settings//:settings.bzl", "USE_PYWRAP_RULES")

VERSION = "@MAJOR@.@MINOR@.@PATCH@"
VERSION_MAJOR = VERSION.split(".")[0]

def shared_object(name, soname, srcs = [], deps = []):
    native.cc_binary(
        name = name,
        srcs = srcs,
        deps = deps,
        linkshared = True,
        # Bazel's own flags name the host's linker, even to a cross compiler.
        features = ["-default_link_flags"],
        linkopts = [
            "-lstdc++",
            "-Wl,-soname," + soname,
            "-Wl,-z,defs,-z,relro,-z,now,--enable-new-dtags",
            "-Wl,-rpath,$$ORIGIN/,-rpath,$$ORIGIN/..",
            "-Wl,--no-as-needed",
        ] + ["$(location %s)" % library for library in srcs],
        additional_linker_inputs = srcs,
    )

def tf_cc_shared_library(name, deps, framework_so = ["libtensorflow_framework.so." + VERSION_MAJOR]):
    """Makes libNAME.so -> libNAME.so.MAJOR -> libNAME.so.VERSION, unless pywrap rules are on."""
    if USE_PYWRAP_RULES:
        return
    plain = "lib%s.so" % name
    major = plain + "." + VERSION_MAJOR
    full = plain + "." + VERSION
    shared_object(full, major, framework_so, deps)
    for link, target in [(major, full), (plain, major)]:
        native.genrule(
            name = link + "_link",
            srcs = [target],
            outs = [link],
            cmd = "ln -sf %s $@" % target,
            output_to_bindir = True,
            # The tests' executor does not return links.
            tags = ["no-remote-exec"],
        )
    native.filegroup(name = name, srcs = [plain])

# The macro of the C library, before 2.20 and from then on.
tf_cc_shared_object = tf_cc_shared_library
pywrap_aware_tf_cc_shared_object = tf_cc_shared_library

def _folder(ctx):
    out = ctx.actions.declare_directory(ctx.attr.out)
    ctx.actions.run_shell(
        inputs = ctx.files.srcs,
        outputs = [out],
        # A remote executor need not make the folder, as Bazel itself does.
        command = 'mkdir -p "$1"\n' + ctx.attr.cmd,
        arguments = [out.path, ctx.bin_dir.path] + ctx.attr.arguments,
        use_default_shell_env = True,
    )
    return DefaultInfo(files = depset([out]))

folder = rule(
    _folder,
    doc = "Runs cmd with the folder to fill, Bazel's bin folder and the arguments.",
    attrs = {
        "arguments": attr.string_list(),
        "cmd": attr.string(),
        "out": attr.string(),
        "srcs": attr.label_list(allow_files = True),
    },
)
