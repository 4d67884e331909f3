"""Write a local stand-in for each repository that TensorFlow 2.14's Bazel build would download.

Usage, inside the root that `setup` makes: python standins.py TREE OUT

A real stand-in wraps what the root has installed. Whatever else the tree names is declared
empty, which is enough for Bazel's analysis but not for a compile. OUT must be an empty folder.
"""

import re
import subprocess
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

INCLUDE = Path("/usr/include")
HEADERS = Path("/opt/headers")
LLVM = Path("/usr/lib/llvm-17")

# Debian ships these as whole repositories.
RULE_SETS = {
    "bazel_skylib": "/usr/share/bazel/tools/skylib",
    "rules_cc": "/usr/share/bazel/rules/cc",
    "rules_java": "/usr/share/bazel/rules/java",
    "rules_proto": "/usr/share/bazel/rules/proto",
}
# The recipe's TF_SYSTEM_LIBS. The tree wraps these itself, so an analysis tests that setting.
SYSTEM_LIBS = ("boringssl", "curl", "cython", "gif", "icu", "libjpeg_turbo", "nasm", "png", "zlib")
# Bazel or the tree makes these with no download.
LOCAL = re.compile(r"bazel_tools|platforms|org_tensorflow|python_version_repo|local_.*")

# The tree has a BUILD file for the system's copy of each of these, under third_party.
TREE_BUILD_FILES = {
    "com_github_grpc_grpc": "systemlibs/grpc.BUILD",
    "com_google_protobuf": "systemlibs/protobuf.BUILD",
    "com_googlesource_code_re2": "systemlibs/re2.BUILD",
    "double_conversion": "systemlibs/double_conversion.BUILD",
    "eigen_archive": "eigen3/eigen_archive.BUILD",
    "fft2d": "fft2d/fft2d.BUILD",
    "flatbuffers": "flatbuffers/BUILD.system",
    "jsoncpp_git": "systemlibs/jsoncpp.BUILD",
    "nsync": "systemlibs/nsync.BUILD",
    "org_sqlite": "systemlibs/sqlite.BUILD",
    "snappy": "systemlibs/snappy.BUILD",
}

LABEL = re.compile(r"""["']@(\w[\w.-]*)(?://([\w./+-]*)(?::([\w./+-]+))?)?["']""")
LOAD = re.compile(r'load\(\s*"@([\w.-]+)//([^":]*):([^"]+)"([^)]*)\)')
DECLARED = re.compile(r"""\bname ?= ?["']([^"']+)["']""")
# The tree uses such a name as a file, and any other as a library or a tool.
FILE_NAME = re.compile(r".*(LICENSE|COPYING).*|.*\.(h|cpp|so|txt|sh)")

EMPTY_RULE = """\
def _empty(ctx):
    program = ctx.actions.declare_file(ctx.label.name + ".standin")
    script = "#!/bin/sh\\necho '%s is an empty stand-in' >&2\\nexit 1\\n" % ctx.label
    ctx.actions.write(program, script, True)
    return [
        DefaultInfo(executable = program, files = depset()),
        CcInfo(),
        PyInfo(transitive_sources = depset()),
    ]

# It passes for a C++ library, a Python library, a group of files or a tool that fails.
empty = rule(_empty, executable = True)
"""

# The macros through which the tree runs TableGen, written over Debian's programs.
TABLEGEN = f"""\
def td_library(name, srcs = [], deps = [], visibility = None, **_):
    native.filegroup(name = name, srcs = srcs + deps, visibility = visibility)

def _for_the_shell(options):
    return " ".join(["'%s'" % option.replace("$", "$$") for option in options])

def gentbl_filegroup(
        name, tblgen, td_file, tbl_outs, td_srcs = [], deps = [], visibility = None, **_):
    program = "{LLVM}/bin/" + tblgen.split(":")[-1]
    folders = "-I . -I $(GENDIR) -I %s -I {LLVM}/include" % native.package_name()
    native.genrule(
        name = name,
        srcs = depset([td_file] + td_srcs + deps).to_list(),
        outs = [out for _, out in tbl_outs],
        cmd = " && ".join([
            "%s %s %s $(location %s) -o $(location %s)" %
            (program, _for_the_shell(options), folders, td_file, out)
            for options, out in tbl_outs
        ]),
        visibility = visibility,
    )

def gentbl_cc_library(name, tbl_outs, visibility = None, **rest):
    files = name + "_filegroup"
    gentbl_filegroup(files, tbl_outs = tbl_outs, visibility = visibility, **rest)
    native.cc_library(name = name, textual_hdrs = [files], visibility = visibility)
"""


@dataclass
class Repository:
    """What the tree asks of a repository, and then what is really in it."""

    targets: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by package
    macros: dict[Path, set[str]] = field(default_factory=lambda: defaultdict(set))  # by file
    rules: dict[str, str] = field(default_factory=lambda: defaultdict(str))  # by package
    files: dict[str, str] = field(default_factory=dict)
    links: dict[str, Path] = field(default_factory=dict)

    def library(self, name: str, package: str = "", **attributes: list[str]) -> None:
        arguments = "".join(f", {key} = {value!r}" for key, value in attributes.items())
        self.rules[package] += f"cc_library(name = {name!r}{arguments})\n"

    def headers(self, name: str, folder: Path) -> None:
        """Bazel takes include folders only from inside a repository, hence the link."""
        self.links["include"] = folder
        files = "glob(['include/**/*.h'])"
        self.rules[""] += f"cc_library(name = {name!r}, hdrs = {files}, includes = ['include'])\n"

    def named(self) -> Iterator[tuple[str, str]]:
        for package, names in sorted(self.targets.items()):
            yield from ((package, name) for name in sorted(names))


Repositories = dict[str, Repository]


def bazel_files(tree: Path) -> Iterator[str]:
    for path in tree.rglob("*"):
        if re.search(r"BUILD|WORKSPACE|\.bzl", path.name) and path.is_file():
            yield re.sub(r"(?m)^\s*#.*", "", path.read_text(errors="replace"))


def scan(tree: Path) -> Repositories:
    repositories: Repositories = defaultdict(Repository)
    for text in bazel_files(tree):
        for repository, package, file, symbols in LOAD.findall(text):
            loaded = repositories[repository].macros[Path(package, file)]
            loaded.update(re.findall(r'"(\w+)"', symbols))
        for repository, package, target in LABEL.findall(text):
            names = repositories[repository].targets[package]
            name = target or Path(package).name or repository
            if name != "BUILD" and not name.endswith((".bzl", "__subpackages__", "__pkg__")):
                names.add(name)
    return repositories


def link_flags(modules: Iterable[str]) -> list[str] | None:
    """Return the flags of the first of these modules that pkg-config knows."""
    for module in modules:
        answer = subprocess.run(["pkg-config", "--libs", module], capture_output=True, text=True)
        if answer.returncode == 0:
            return answer.stdout.split()
    return None


def add_tree_wrappers(repositories: Repositories, third_party: Path) -> None:
    for name, file in TREE_BUILD_FILES.items():
        repositories[name].rules[""] = (third_party / file).read_text()
    for name, file in (
        ("com_google_protobuf", "systemlibs/protobuf.bzl"),
        ("flatbuffers", "flatbuffers/build_defs.bzl"),
    ):
        repositories[name].files[Path(file).name] = (third_party / file).read_text()
    grpc = repositories["com_github_grpc_grpc"]
    for path in third_party.glob("systemlibs/grpc.bazel.*.bzl"):
        grpc.files[path.name.replace("grpc.bazel.", "bazel/")] = path.read_text()
    for name, source in (
        ("eigen_archive", HEADERS / "Eigen"),
        ("eigen_archive", HEADERS / "unsupported"),
        ("fft2d", Path("/usr/src/oourafft/fftsg.c")),
        ("fft2d", Path("/usr/src/oourafft/fftsg2d.c")),
    ):
        repositories[name].links[source.name] = source
    # The tree uses this name, which its own wrapper lacks.
    repositories["com_google_protobuf"].rules[""] += (
        'alias(name = "well_known_types_py_pb2_genproto", actual = ":protobuf_python_genproto")\n'
    )
    # The tree's wrapper declares these in a loop, where DECLARED cannot see them.
    protobuf = repositories["com_google_protobuf"].targets[""]
    protobuf -= {name for name in protobuf if name.endswith(("_proto", "wkt_protos_genproto"))}


def add_libraries(repositories: Repositories) -> None:
    """Most headers need no rule, since the compiler looks in /usr/include anyway."""
    absl = repositories["com_google_absl"]
    for package, name in absl.named():
        group = Path(package).name
        flags = link_flags([f"absl_{name}", f"absl_{group}_{name}", f"absl_{group}"])
        if flags is not None:
            absl.library(name, package, linkopts=flags)

    # Debian's ruy is a set of static libraries that need one another.
    parts = sorted(f"-l:{path.name}" for path in Path("/usr/lib").glob("*/libruy_*.a"))
    ruy = repositories["ruy"]
    ruy.library("all", linkopts=["-Wl,--start-group", *parts, "-Wl,--end-group", "-lcpuinfo"])
    for package, name in ruy.named():
        if package:
            ruy.library(name, package, deps=["//:all"])

    cpuinfo = repositories["cpuinfo"]
    cpuinfo.links["include/cpuinfo.h"] = INCLUDE / "cpuinfo.h"
    cpuinfo.library(
        "cpuinfo_with_unstripped_include_path", hdrs=["include/cpuinfo.h"], linkopts=["-lcpuinfo"]
    )

    ml_dtypes = repositories["ml_dtypes"]
    ml_dtypes.links["include"] = HEADERS / "ml_dtypes/include"
    ml_dtypes.library("float8", hdrs=["include/float8.h"], includes=["."])

    repositories["gemmlowp"].headers("gemmlowp", INCLUDE / "gemmlowp")
    repositories["gemmlowp"].library("fixedpoint", deps=[":gemmlowp"])
    repositories["arm_neon_2_x86_sse"].library("arm_neon_2_x86_sse")
    repositories["FP16"].library("FP16")
    repositories["farmhash_archive"].library("farmhash", linkopts=["-lfarmhash"])
    repositories["highwayhash"].library("sip_hash", linkopts=["-lhighwayhash"])
    repositories["onednn"].library("mkl_dnn", linkopts=["-ldnnl"])
    repositories["pthreadpool"].library("pthreadpool", linkopts=["-lpthreadpool"])


def add_llvm(repositories: Repositories) -> None:
    """Only the core of MLIR, which libtensorflow_framework needs. XLA's parts stay empty."""
    llvm = repositories["llvm-project"]
    llvm.files["mlir/tblgen.bzl"] = TABLEGEN
    llvm.library("Support", "llvm", linkopts=[f"-L{LLVM}/lib", "-lLLVM-17"])
    llvm.library("IR", "mlir", linkopts=["-lMLIR"], deps=["//llvm:Support"])
    openmp = repositories["llvm_openmp"]
    openmp.links["include/omp.h"] = LLVM / "lib/clang/17/include/omp.h"
    openmp.links["libiomp5.so"] = LLVM / "lib/libiomp5.so"
    openmp.rules[""] = 'filegroup(name = "config_omp", srcs = ["include/omp.h"])\n'


def add_python(repositories: Repositories) -> None:
    """The Python that runs this script takes the place of the one that Bazel would download."""
    python = repositories["python"]
    python.files["defs.bzl"] = f"interpreter = {str(Path(sys.executable).resolve())!r}\n"
    python.headers("python_headers", Path(sysconfig.get_path("include")))
    numpy = Path(sysconfig.get_path("platlib"), "numpy/core/include")
    repositories["pypi_numpy"].headers("numpy_headers", numpy)


def write(repository: Repository, folder: Path) -> None:
    files = {"WORKSPACE": "", "empty.bzl": EMPTY_RULE}
    for path, names in repository.macros.items():
        files[str(path)] = "".join(f"def {name}(*_, **__):\n    pass\n" for name in sorted(names))
    for package in {"", *repository.targets, *repository.rules}:
        rules = repository.rules[package]
        lines = ['load("//:empty.bzl", "empty")']
        if not re.search(r"(?m)^package\(", rules):
            lines.append('package(default_visibility = ["//visibility:public"])')
        lines.append(rules)
        for name in sorted(repository.targets[package] - set(DECLARED.findall(rules))):
            if FILE_NAME.fullmatch(name):
                files[str(Path(package, name))] = ""
                lines.append(f"exports_files([{name!r}])")
            elif name.endswith("friends"):
                lines.append(f"package_group(name = {name!r}, packages = ['//...'])")
            else:
                lines.append(f"empty(name = {name!r})")
        files[str(Path(package, "BUILD"))] = "\n".join(lines) + "\n"
    for name, text in (files | repository.files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    for name, source in repository.links.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(source)


def main(tree: Path, out: Path) -> None:
    repositories = scan(tree)
    add_tree_wrappers(repositories, tree / "third_party")
    add_libraries(repositories)
    add_llvm(repositories)
    add_python(repositories)
    real = {name for name, repository in repositories.items() if any(repository.rules.values())}

    folders = {name: Path(folder) for name, folder in RULE_SETS.items()}
    for name, repository in repositories.items():
        if not (name in RULE_SETS or name in SYSTEM_LIBS or LOCAL.fullmatch(name)):
            folders[name] = out / name
            write(repository, folders[name])

    lines = [f"common --override_repository={name}={folders[name]}" for name in sorted(folders)]
    # This is only a default: what ./configure records is read later, and wins.
    lines.append(f"build --action_env=TF_SYSTEM_LIBS={','.join(SYSTEM_LIBS)}")
    lines.append("build --action_env=TF_PYTHON_VERSION={}.{}".format(*sys.version_info))
    (out / "standins.bazelrc").write_text("\n".join(lines) + "\n")
    print(f"wrote {len(folders)} stand-ins, of which {len(real) + len(RULE_SETS)} are real")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: python standins.py TREE OUT")
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
