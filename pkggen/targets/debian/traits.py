"""What a Debian source package supports."""

from pkggen.plan.origin import Stated
from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package
from pkggen.targets.debian.keys import OutputKeys, PackageKeys
from pkggen.targets.traits import Traits


def _recommends(_plan: Plan, package: Package) -> list[Relation]:
    return [Relation.parse(text) for text in package.table(PackageKeys).recommends]


def _python(plan: Plan) -> Stated | None:
    version, origin = plan.table(OutputKeys).python, plan.origins.of("debian.python")
    return Stated(version, origin) if version and origin else None


TRAITS = Traits(
    systems=("Linux",),
    installer="apt",
    package_files=("*.deb",),
    compilers={
        r"(?:gcc|g\+\+)-(\d+)": r"g++-\1 gcc-\1",
        r"clang(?:\+\+)?": "clang",
        r"clang(?:\+\+)?-(\d+)": r"clang-\1",
        r"/usr/lib/jvm/java-(\d+)-openjdk.*": r"openjdk-\1-jdk openjdk-\1-jdk-* default-jdk*",
    },
    # build-essential and debhelper bring none of these.
    tools={
        **{name: name for name in ("git", "patchelf", "unzip", "zip", "rsync", "wget", "curl")},
        **{name: name for name in ("chrpath", "dos2unix", "doxygen", "scons", "swig", "meson")},
        **dict.fromkeys(("cmake", "ctest"), "cmake dh-cmake extra-cmake-modules"),
        "ninja": "ninja-build meson",
    },
    python=_python,
    more_depends=_recommends,
)
