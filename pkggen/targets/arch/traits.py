"""What a PKGBUILD supports."""

from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.source import Checkout, GitSource
from pkggen.targets.arch import names
from pkggen.targets.traits import Traits

# For each program outside base-devel: its package, and then others that surely bring it.
TOOLS = {
    **{name: name for name in ("patchelf", "unzip", "zip", "rsync", "scons", "doxygen")},
    **{name: name for name in ("chrpath", "dos2unix", "wget", "npm", "yarn", "swig", "ant")},
    **{name: name for name in ("scdoc", "help2man", "asciidoctor")},
    **dict.fromkeys(("cmake", "ctest"), "cmake *-cmake extra-cmake-modules"),
    **dict.fromkeys(("meson", "arch-meson"), "meson meson-python"),
    **dict.fromkeys(("python", "python3"), "python python-* cython meson scons"),
    "ninja": "ninja meson",
    "git": "git",
    "svn": "subversion",
    "hg": "mercurial",
    "bazel": "bazel bazel* bazelisk*",
    "cargo": "cargo rust rustup cargo-*",
    "go": "go gcc-go go-*",
    "pip": "python-pip",
    "mvn": "maven",
    "gtkdocize": "gtk-doc",
    "intltoolize": "intltool",
    "rst2man": "python-docutils python-sphinx*",
    "sphinx-build": "python-sphinx python-sphinx*",
}


def own_tools(plan: Plan) -> list[str]:
    """The packages of the programs that the PKGBUILD itself calls."""
    needed = []
    if plan.uses_bazel and plan.bazel is None:
        needed.append("bazel")
    if any(isinstance(source, GitSource | Checkout) for source in plan.sources):
        needed.append("git")
    return needed


def _more_makedepends(plan: Plan) -> set[Relation]:
    """For the build, makepkg installs only the `depends` that all the packages share."""
    shared = set.intersection(*(set(package.depends) for package in plan.packages))
    return shared | set(map(Relation.parse, own_tools(plan)))


TRAITS = Traits(
    systems=("Linux",),
    takes_checkouts=True,
    goes_to_aur=True,
    installer="pacman",
    package_files=("*.pkg.tar*",),
    compilers={
        r"(?:gcc|g\+\+)-(\d+)": r"gcc\1",
        r"clang(?:\+\+)?": "clang",
        r"clang(?:\+\+)?-(\d+)": r"clang\1 clang",
        r"/usr/lib/llvm(\d+)/bin/clang.*": r"clang\1",
        r"-fuse-ld=(lld|mold)": r"\1 \1[0-9]*",
        r"/usr/lib/jvm/java-(\d+)-openjdk.*": (
            r"jdk\1-openjdk jre\1-openjdk* java-environment*=\1 java-runtime*=\1"
        ),
        r"bazel_nojdk-.*": "java-environment jdk* java-environment* bazel",
    },
    tools=TOOLS,
    always_installed=(Relation.parse("base-devel"),),
    python_prefix="python-",
    python_names=names.PYTHON,
    libraries=names.LIBRARIES,
    build_backends=names.BUILD_BACKENDS,
    bring_nothing=names.BRING_NOTHING,
    more_makedepends=_more_makedepends,
)
