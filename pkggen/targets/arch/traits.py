"""What a PKGBUILD supports."""

from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.targets.traits import Traits


def _shared_depends(plan: Plan) -> set[Relation]:
    """For the build, makepkg installs only the `depends` that all the packages share."""
    return set.intersection(*(set(package.depends) for package in plan.packages))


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
        r"/usr/lib/jvm/java-(\d+)-openjdk.*": r"jdk\1-openjdk",
        r"bazel_nojdk-.*": "java-environment jdk* java-environment* bazel",
    },
    more_makedepends=_shared_depends,
)
