"""The jobs. Each yields rows: what was compared, the two figures, and the bar for their ratio."""

import difflib
import os
import re
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass, replace
from itertools import islice

from benchmarks import checks
from benchmarks.timing import Command, makepkg, pkggen, race
from tests.support import real
from tests.support.building import build
from tests.support.checking import diff, write_files
from tests.support.cli import ROOT
from tests.support.packages import pacman_package
from tests.support.server import Server
from tests.support.tools import as_user, make_writable
from tests.support.workspace import configure, tarball
from tests.support.written import prepare, written

# It was never released, so it has no pin, and its layers are 2.14.1's.
VERSION = "2.14.2"
ARCHIVE = f"github.com/tensorflow/tensorflow/archive/v{VERSION}.tar.gz"
LATENCY = 0.15


@dataclass(frozen=True)
class Row:
    job: str
    peer: str
    ours: float
    theirs: float
    at_most: float | None  # ours / theirs; None where there is no bar
    unit: str = "s"


def render(folder, rounds):
    rendered = folder / "out/tensorflow-rocm"
    ours = pkggen(
        folder,
        "render",
        "tensorflow-rocm",
        "-o",
        folder / "timed",
        before=lambda: shutil.rmtree(folder / "timed", ignore_errors=True),
    )
    race([pkggen(folder, "render", "tensorflow-rocm")], 1)
    make_writable(rendered)
    mine, peer = race([ours, makepkg(rendered, "--printsrcinfo")], rounds)
    yield Row("render", "makepkg --printsrcinfo", mine.seconds, peer.seconds, 1 / 8)


def bump(folder, rounds):
    work, theirs = folder / "work", folder / "makepkg"
    theirs.mkdir()
    with Server(latency=LATENCY) as serve:
        urls = [serve.add(ARCHIVE, real.tensorflow_tar_gz())]
        urls += [serve.add(f"example.org/{n}.patch", _new_file(n)) for n in range(7)]
        patches = [{"url": f"https://example.org/{n}.patch"} for n in range(7)]
        configure(work, {"set": {"bazel": "system"}, "layer": [{"patches": patches}]})
        head = "pkgname=peer\npkgver=1\npkgrel=1\narch=(any)\nsha512sums=()\n"
        (theirs / "PKGBUILD").write_text(f"{head}source=({' '.join(urls)})\npackage() {{ :; }}\n")
        config = "source /etc/makepkg.conf\nINTEGRITY_CHECK=(sha512)\n"
        (theirs / "makepkg.conf").write_text(config)
        make_writable(theirs)

        def forget():
            shutil.rmtree(work / "cache", ignore_errors=True)
            for path in (work / "pkggen.lock", *theirs.glob("*.gz"), *theirs.glob("*.patch")):
                path.unlink(missing_ok=True)

        args = ("--mirror", f"https://={serve.url}/", "bump", VERSION, "tensorflow-cpu")
        for job, flags, before, bar in (
            ("bump --no-check, cold", ["--no-check"], forget, 1),
            ("bump --no-check, cached", ["--no-check"], lambda: None, None),
            ("bump with its checks, cold", [], forget, None),
        ):
            peer = makepkg(theirs, "-g", "--config", "makepkg.conf", before=before)
            mine, other = race([pkggen(work, *args, *flags, before=before), peer], rounds)
            yield Row(job, "makepkg -g", mine.seconds, other.seconds, bar)


def handwritten(folder, rounds):
    large, small = real.tensorflow_tar_gz(), tarball({"README": "A small project\n" * 10_000})
    for what, archive, count in (("small", small, 1), ("split", large, 4), ("large", large, 1)):
        mine, peer = _bump_by_hand(folder / what, rounds, archive, count)
        job, other = f"bump --no-check, a {what} PKGBUILD", "makepkg -g, then --printsrcinfo"
        yield Row(job, other, mine.seconds, peer.seconds, 1)


def _bump_by_hand(folder, rounds, archive, packages):
    ours, theirs = folder / "ours", folder / "theirs"
    names = [f"peer{number}" for number in range(packages)]
    with Server(latency=LATENCY) as serve:
        url = serve.add(ARCHIVE, archive).replace(VERSION, "$pkgver")
        text = f"pkgname=({' '.join(names)})\npkgver=1\npkgrel=2\narch=(x86_64)\nsource=({url})\n"
        text += f"sha512sums=({'0' * 128})\n"
        text += "".join(f"package_{name}() {{\n  depends=(glibc)\n}}\n" for name in names)

        def start_anew():
            shutil.rmtree(folder, ignore_errors=True)
            write_files(ours, {"PKGBUILD": text})
            write_files(theirs, {"PKGBUILD": text.replace("pkgver=1", f"pkgver={VERSION}")})
            make_writable(theirs)

        bump = pkggen(ours, "bump", VERSION, "--pkgbuild", ours, "--no-check", before=start_anew)
        # Debian lacks updpkgsums, which runs `makepkg -g` and then edits the file.
        script = as_user(["sh", "-c", "makepkg -g && makepkg --printsrcinfo >.SRCINFO"])
        return race([bump, Command(script, theirs, {"HOME": theirs}, start_anew)], rounds)


def check(folder, rounds):
    archive = real.tensorflow_tar_gz()
    args = ("--offline", "check", "tensorflow-cpu", "--at", "2.14.1", "--source", archive)
    cold = pkggen(folder, *args, before=lambda: shutil.rmtree(folder / "cache", ignore_errors=True))
    edits = ({"layer": [{"env": {f"NEW_{n}": "1"}}]} for n in range(rounds + 1))
    again = pkggen(folder, *args, before=lambda: configure(folder, next(edits)))
    mine, repeat, peer = race([cold, again, Command(["tar", "tzf", archive], folder)], rounds)
    yield Row("check, cold", "tar tzf", mine.seconds, peer.seconds, 2)
    yield Row("check, after a recipe edit", "tar tzf", repeat.seconds, peer.seconds, None)
    yield Row("check, cold", "the limit", mine.mib, 200e6 / 2**20, 1, "MiB")


def rebase(folder, rounds):
    """Ten patches of an earlier release, whose files differ from 2.14.1's next to each change."""
    archive = real.tensorflow_tar_gz()
    old, patches = {}, {}
    with tarfile.open(archive) as tar:
        kernels = (m for m in tar if re.search(r"/core/kernels/\w+\.cc$", m.name) and m.size > 9000)
        for member in islice(kernels, 10):
            path = member.name.partition("/")[2]
            lines = tar.extractfile(member).read().decode().splitlines(keepends=True)
            lines[97:103:5] = ["// As it was.\n"] * 2
            old[path] = "".join(lines)
            patched = [*lines[:100], "// Patched.\n", *lines[100:]]
            diff = difflib.unified_diff(lines, patched, f"a/{path}", f"b/{path}")
            patches[f"{len(patches)}.patch"] = "".join(diff)
    (folder / "tree-2.14.1.tar.gz").symlink_to(archive)
    (folder / "tree-2.14.0.tar.gz").write_bytes(tarball(old))
    source = {"url": f"{folder.as_uri()}/tree-{{version}}.tar.gz"}
    layer = {"source": source, "patches": [{"file": name} for name in patches]}
    start, work = folder / "start", folder / "work"
    configure(start, {"name": "tree", "output": {"tree": {}}, "layer": [layer]})
    write_files(start, patches)
    race(
        [pkggen(start, "bump", version, "tree", "--no-check") for version in ("2.14.0", "2.14.1")],
        1,
    )

    def reset():
        """The archives are downloaded, and neither has been read."""
        shutil.rmtree(work, ignore_errors=True)
        shutil.copytree(start, work)

    ours = pkggen(work, "check", "tree", "--fix", before=reset)
    mine, peer = race([ours, Command(["tar", "tzf", archive], folder)], rounds)
    assert len(list(work.glob("*-2.14.1.patch"))) == 10
    yield Row("check --fix, ten rebases, cold", "tar tzf", mine.seconds, peer.seconds, 3)


def tenfold_recipes(folder, rounds):
    def workspace(name, outputs=1, layers=1, sources=1):
        place = folder / name
        patches = [{"file": f"{n}.patch"} for n in range(sources)]
        first = {"source": {"file": "a.tar.gz"}, "patches": patches}
        more = [{"depends": [f"d{n}"], "env": {f"E{n}": "{version}"}} for n in range(layers)]
        named = {f"o{n}": {"version": "1.0"} for n in range(outputs)}
        configure(place, {"name": "many", "output": named, "layer": [first, *more]})
        (place / "a.tar.gz").write_bytes(tarball({"README": ""}))
        for n in range(sources):
            (place / f"{n}.patch").write_bytes(_new_file(n))
        return pkggen(place, "render", *named, before=lambda: shutil.rmtree(place / "out", True))

    for what, few in (("outputs", 20), ("layers", 300), ("sources", 100)):
        pair = [workspace(f"{what}{count}", **{what: count}) for count in (10 * few, few)]
        many, some = race(pair, rounds)
        yield Row(f"render, {10 * few} {what}", f"{few} {what}", many.seconds, some.seconds, 10)


def pkgbuilds(folder, rounds):
    body = prepare("cd tiny-$pkgver", "patch -Np1 -i ../a.patch", "sed -i s/local// Makefile")
    body += "build() { cd tiny-$pkgver; ./configure --prefix=/usr; make; }\n"
    patch = {"a.patch": diff("src/a.c", "one\ntwo\nthree\n", "1\ntwo\nthree\n")}
    files = [written(folder / f"p{n}", f"_n={n}\n{body}", patch) for n in range(200)]
    [many] = race([pkggen(folder, "--offline", "check", "--pkgbuild", *files)], rounds)
    yield Row("check --pkgbuild, 200 files", "25 files a second", many.seconds, 200 / 25, 1)

    def pair(times):
        """Two files with `times` the usual count of commands. A tenth of their lines differ."""
        lines = [
            f"export V{n}={n}; patch -Np1 -i ../{n}.patch; sed -i s/a/b/ f{n}; mine --part $V{n}"
            for n in range(50 * times)
        ]
        changed = [line if n % 10 else f"{line} --more" for n, line in enumerate(lines)]
        patches = {f"{n}.patch": _new_file(n) for n in range(len(lines))}
        sides = [
            written(folder / f"{name}{times}", prepare("cd tiny-1.2", *each), patches)
            for name, each in (("old", lines), ("new", changed))
        ]
        return replace(pkggen(folder, "--offline", "diff", *sides), status=1)

    large, usual = race([pair(10), pair(1)], rounds)
    yield Row("diff, 2,000 commands", "200 commands", large.seconds, usual.seconds, 10)


def tenfold_stacks(folder, rounds):
    def by_hand(place, count):
        for n in range(count):
            needs = f"depends=(p{n - 1})\n" if n else ""
            written(place / f"p{n}", f"pkgname=p{n}\n{needs}" + prepare("cd tiny-$pkgver"))

    def by_recipes(place, count):
        write_files(place, {"a.tar.gz": tarball({"README": ""})})
        for n in range(count):
            text = (
                f'name = "p{n}"\noutput.p{n}.version = "1"\n[[layer]]\nsource.file = "a.tar.gz"\n'
            )
            needs = f'depends = ["p{n - 1}"]\n' if n else ""
            write_files(place, {f"variants/p{n}/recipe.toml": text + needs})

    for what, fill in (("PKGBUILDs", by_hand), ("recipes", by_recipes)):
        places = {count: folder / f"{what}{count}" for count in (200, 20)}
        for count, place in places.items():
            fill(place, count)
        many, few = race(
            [pkggen(p, "--offline", "check", "--all") for p in places.values()], rounds
        )
        yield Row(f"check --all, 200 {what}", f"20 {what}", many.seconds, few.seconds, 12)


def tenfold_archives(folder, rounds):
    def bumping(serve, name, mib):
        place = folder / name
        source = {"url": f"{serve.url}/{name}-{{version}}.tar.gz"}
        configure(place, {"name": name, "output": {name: {}}, "layer": [{"source": source}]})
        script = (
            f"mkdir top; head -c {mib}M /dev/urandom >top/data; tar c top | gzip -1 >a; rm -r top"
        )
        subprocess.run(["sh", "-ec", script], cwd=place, check=True)
        serve.add(f"{name}-1.0.tar.gz", place / "a")
        return pkggen(
            place, "bump", "1.0", name, before=lambda: shutil.rmtree(place / "cache", True)
        )

    with Server() as serve:
        large, small = race([bumping(serve, "large", 500), bumping(serve, "small", 50)], rounds)
    yield Row("bump, 500 MiB", "50 MiB", large.seconds, small.seconds, 10)
    yield Row("bump, 500 MiB", "50 MiB", large.mib, small.mib, 1.2, "MiB")


def verify(folder, rounds):
    yield from _verify(folder / "cpu", rounds, "tensorflow-cpu==2.15.0")
    if os.environ.get("TEST_ROCM_WHEEL"):
        yield from _verify(folder / "rocm", rounds, "tensorflow-rocm==2.14.0.600")


def _verify(folder, rounds, requirement):
    variant, theirs = folder.name, folder / "bsdtar"

    def package(work):
        options = ("--variant", variant, "--prebuilt", real.wheel(requirement), "--no-verify")
        build(work, f"tensorflow-{variant}", *options)

    def empty():
        shutil.rmtree(theirs, ignore_errors=True)
        theirs.mkdir()

    packages = sorted(real.cached(f"packages-{variant}", package).glob("dist/*.zst"))
    checks.unpack(folder, packages, variant)
    argv, env = [sys.executable, "-m", "benchmarks.checks", folder], {"PYTHONPATH": ROOT}
    unpacking = ["sh", "-ec", 'for each; do bsdtar -xf "$each" -C bsdtar; done', "-", *packages]
    commands = [Command(argv, folder, env), Command([*argv, "--against"], folder, env)]
    alone, against, peer = race([*commands, Command(unpacking, folder, before=empty)], rounds)
    yield Row(f"verify's checks, {variant}", "bsdtar -xf", alone.seconds, peer.seconds, 3)
    yield Row("the same with --against", "bsdtar -xf", against.seconds, peer.seconds, 3)


def tenfold_libraries(folder, rounds):
    def verifying(symbols):
        script = (
            f"seq {symbols} | sed 's/.*/.globl {'s' * 100}&; {'s' * 100}&: .skip 400/' >../a.s\n"
            "library usr/lib/liba.so.1 '' ../a.s -Wa,--noexecstack"
        )
        package = pacman_package(folder, "a", script)
        return pkggen(folder, "verify", package, "--against", package)

    large, small = race([verifying(500_000), verifying(50_000)], rounds)
    job, peer = "verify --against, 500,000 symbols", "50,000 symbols"
    yield Row(job, peer, large.seconds, small.seconds, 10)
    yield Row(job, peer, large.mib, small.mib, 1.2, "MiB")


def _new_file(number):
    return f"--- /dev/null\n+++ b/added-{number}\n@@ -0,0 +1 @@\n+new\n".encode()


JOBS = (render, bump, handwritten, check, rebase, pkgbuilds, verify)
JOBS += (tenfold_recipes, tenfold_stacks, tenfold_archives, tenfold_libraries)
