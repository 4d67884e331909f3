"""What a Debian source package supports."""

from pkggen.plan.output import Plan
from pkggen.plan.relation import Relation
from pkggen.plan.variant import Package
from pkggen.targets.debian.keys import PackageKeys
from pkggen.targets.traits import Traits


def _recommends(_plan: Plan, package: Package) -> list[Relation]:
    return [Relation.parse(text) for text in package.table(PackageKeys).recommends]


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
    more_depends=_recommends,
)
