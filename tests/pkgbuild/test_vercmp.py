from itertools import product

from pkggen.pkgbuild.vercmp import vercmp
from tests.support.needs import need_pyalpm


def test_it_orders_versions_as_pacman_does():
    pyalpm = need_pyalpm()
    pkgvers = "2 2.0 2.0.0 2.9.1 2.10 2.010 2.12.0 2.12.0rc0 2.12.0rc10 2.12.0b1 2.12.0_rc0"
    pkgvers += " 2.12.0.1 2.12.0.r5.gabc 2.12.0+x 2.12..0 2.12.0rc.1 2.12rc r12"
    parts = product(["", "1:"], pkgvers.split(), ["-1", "-2.1", "-10"])
    versions = ["".join(each) for each in parts]
    for left, right in product(versions, repeat=2):
        assert vercmp(left, right) == pyalpm.vercmp(left, right), (left, right)
