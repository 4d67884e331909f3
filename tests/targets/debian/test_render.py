"""The debian/ of tensorflow-s390x, as dpkg, uscan and shellcheck read it."""

import re
from pathlib import Path

import pytest

from tests.support import debian
from tests.support.cli import pkggen, snapshot
from tests.support.debian import MAINTAINER, OUTPUT, calls, run, stanzas, stub
from tests.support.tools import need
from tests.support.workspace import origin_of, plan_of

OWN_PATCH = '[[layer]]\nwhen = "s390x >2.11.0"\npatches = [{ file = "s390x.patch" }]\n'


def render(folder, *args, recipe=MAINTAINER):
    (folder / "pkggen.toml").write_text(recipe)
    (folder / "s390x.patch").write_text(debian.EMPTY_FILE)
    result = pkggen(folder, "render", OUTPUT, *args)
    assert "saved as" not in result.stderr
    return folder / "out" / OUTPUT / "debian"


def relations(field):
    return [entry.strip() for entry in field.split(",") if entry.strip()]


def entries(path):
    text = run("dpkg-parsechangelog", "--all", "--format=rfc822", "-l", path)
    return re.findall(r"^Version: (.*)", text, re.MULTILINE)


def test_packages(tmp_path):
    source, *binaries = stanzas(render(tmp_path) / "control")
    assert (source["Source"], source["Maintainer"]) == ("tensorflow", "A Name <name@example.org>")
    assert {binary["Package"]: binary.get("Multi-Arch") for binary in binaries} == {
        "libtensorflow2": "same",
        "libtensorflow-cc2": "same",
        "libtensorflow-framework2": "same",
        "libtensorflow-dev": "same",
        "python3-tensorflow": None,
    }
    assert {binary["Architecture"] for binary in binaries} == {"s390x"}


def test_no_maintainer_gives_a_placeholder_until_there_is_one(tmp_path):
    assert "has no maintainer" in pkggen(tmp_path, "render", OUTPUT).stderr
    changelog = tmp_path / "out" / OUTPUT / "debian/changelog"
    assert "Unnamed" in run("dpkg-parsechangelog", "-SMaintainer", "-l", changelog)
    render(tmp_path)
    assert run("dpkg-parsechangelog", "-SMaintainer", "-l", changelog).startswith("A Name <")
    assert entries(changelog) == ["2.11.0-1"]


@pytest.mark.parametrize(
    ("distribution", "choice", "series", "python", "numpy", "gcc", "own"),
    [
        ("ubuntu-20.04", "default", "focal", "3.8", "1.22.4", "gcc", True),
        ("ubuntu-20.04", "3.8", "focal", "3.8", "1.22.4", "gcc", True),
        ("ubuntu-20.04", "3.10", "focal", "3.10", "1.22.4", "gcc", False),
        ("ubuntu-22.04", "default", "jammy", "3.10", "1.22.4", "gcc-9", True),
        ("ubuntu-22.04", "3.7", "jammy", "3.7", "1.21.6", "gcc-9", False),
        ("ubuntu-22.04", "3.9", "jammy", "3.9", "1.22.4", "gcc-9", False),
    ],
)
def test_settings(tmp_path, distribution, choice, series, python, numpy, gcc, own):
    render(tmp_path)
    settings = [f"--set=distribution={distribution}", f"--set=python_version={choice}"]
    folder = render(tmp_path, *settings)
    steps = (folder / "steps").read_text()
    assert run("dpkg-parsechangelog", "-SDistribution", "-l", folder / "changelog") == f"{series}\n"
    assert re.findall(r"numpy==(\S+)", steps) == [numpy]
    assert f"${{PYTHON:-python{python}}}" in steps
    assert f"${{CC:-${{cross}}{gcc}}}" in steps
    needed = relations(stanzas(folder / "control")[0]["Build-Depends"])
    assert {"openjdk-11-jdk-headless:native", "libssl-dev"} <= set(needed)
    assert ("g++-9 <!cross>" in needed) == (gcc == "gcc-9")
    assert ("dh-sequence-python3" in needed) == own
    overrides = (folder / "python3-tensorflow.lintian-overrides").read_text()
    assert ("python-package-missing-depends-on-python" in overrides) != own


def test_scripts_pass_shellcheck_and_need_no_root(tmp_path):
    need("shellcheck")
    folder = render(tmp_path, "--set=tests=true")
    run("shellcheck", folder / "steps", folder / "lay-out", *folder.glob("tests/*-*"))
    assert not [name for name, data in snapshot(folder).items() if b"sudo" in data]


def test_test_suite_is_on_request_and_every_exclusion_is_a_label(tmp_path):
    assert "bazel test" not in (render(tmp_path) / "steps").read_text()
    steps = (render(tmp_path, "--set=tests=true") / "steps").read_text()
    targets = steps.partition("bazel test")[2].partition(" -- \\")[2].partition("bazel shutdown")[0]
    first, *exclusions = targets.replace("\\", "").split()
    assert first == "//tensorflow/..."
    assert len(exclusions) == 21
    assert all(word.startswith("-//tensorflow/") for word in exclusions)


def test_wrong_python_stops_the_build_at_once(tmp_path):
    folder = render(tmp_path)
    env = {"PATH": "/usr/bin:/bin", "PYTHON": str(stub(tmp_path / "bin", "python", "echo 3.6"))}
    with pytest.raises(AssertionError, match=r"needs Python 3\.10, and \S+ is 3\.6"):
        run(folder / "steps", "build", env=env)


def test_a_path_that_bazel_would_refuse_stops_the_build_at_once(tmp_path):
    (tmp_path / "a b").mkdir()
    with pytest.raises(AssertionError, match="move it to a path with no space"):
        run(render(tmp_path / "a b") / "steps", "build")


def test_another_release_needs_a_patch(tmp_path):
    refusal = pkggen(tmp_path, "render", OUTPUT, "--at=2.12.0", status=1).stderr
    assert "big-endian" in refusal
    assert 'when = "s390x ==2.12.0"' in refusal
    assert not (tmp_path / "out").exists()
    folder = render(tmp_path, "--at=2.12.0", recipe=MAINTAINER + OWN_PATCH)
    assert 'patch -Np1 --batch -i "$extras/s390x.patch"' in (folder / "steps").read_text()
    assert "tf_v2.11.0" not in (folder / "lay-out").read_text()


@pytest.mark.parametrize(
    ("version", "distribution", "python", "gcc", "bazel", "pins"),
    [
        ("2.13.0", "22.04", "default", "gcc-9", "5.3.0", "numpy==1.22.4 scipy==1.7.3"),
        ("2.13.0", "20.04", "3.11", "gcc", "5.3.0", "numpy==1.23.4 scipy==1.13.0 h5py==3.11.0"),
        ("2.16.1", "20.04", "3.9", "gcc-10", "6.5.0", "scipy==1.13.0 h5py==3.11.0"),
        ("2.16.1", "22.04", "default", "gcc", "6.5.0", "numpy==1.23.5 setuptools==68.2.2"),
        ("2.16.1", "24.04", "default", "gcc", "6.5.0", "numpy==1.26.0"),
    ],
)
def test_ibms_later_releases(tmp_path, version, distribution, python, gcc, bazel, pins):
    (tmp_path / "pkggen.toml").write_text(MAINTAINER)
    settings = [f"--set=distribution=ubuntu-{distribution}", f"--set=python_version={python}"]
    done = pkggen(tmp_path, "render", OUTPUT, f"--at={version}", "--set=tests=true", *settings)
    assert not done.stderr
    folder = tmp_path / "out" / OUTPUT / "debian"
    steps, sources = (folder / "steps").read_text(), (folder / "lay-out").read_text()
    assert f"${{CC:-${{cross}}{gcc}}}" in steps
    assert set(pins.split()) <= set(re.findall(r"\w+==[\d.]+", steps))
    for name in (f"tf_v{version}.patch", f"bazel-{bazel}-dist.zip", "v0.29.0", "tf_io.patch"):
        assert name in sources
    run("shellcheck", folder / "steps")


@pytest.mark.parametrize(
    ("version", "setting", "refusal"),
    [
        ("2.11.0", "python_version=3.11", "is for Python 3.7 to 3.10"),
        ("2.13.0", "python_version=3.7", "neither Python 3.7"),
        ("2.13.0", "distribution=ubuntu-24.04", "24.04 is for 2.16.1"),
        ("2.16.1", "python_version=3.8", "is for Python 3.9 to 3.12"),
        ("2.16.1", "distribution=ubuntu-20.04", "set python_version"),
    ],
)
def test_what_a_release_cannot_be_built_with_is_refused(tmp_path, version, setting, refusal):
    args = ("render", OUTPUT, f"--at={version}", f"--set={setting}")
    assert refusal in pkggen(tmp_path, *args, status=1).stderr


def test_ibms_patch_for_2_16_may_create_a_file_that_the_release_has(tmp_path):
    plan = plan_of(tmp_path, OUTPUT, at="2.16.1")
    ours, ibms = plan.runs[0].patches
    assert ibms.source.url.endswith("tf_v2.16.1.patch")
    empty = tmp_path / "third_party/tf_runtime/BUILD"
    empty.parent.mkdir(parents=True)
    empty.touch()
    patch = ("patch", "-Np1", "--batch")
    with pytest.raises(AssertionError, match="already empty"):
        run(*patch, cwd=tmp_path, stdin=debian.EMPTY_FILE)
    run(*patch, "-i", ours.source.path, cwd=tmp_path)
    run(*patch, cwd=tmp_path, stdin=debian.EMPTY_FILE)
    assert empty.is_file()


def test_a_package_for_any_machine_is_of_the_architecture_all(tmp_path):
    need("dpkg-buildpackage", "dh")
    (tmp_path / "thing.tar.gz").touch()
    (tmp_path / "install.sh").write_text('install -Dm644 /dev/null "$DESTDIR$LIBDIR/thing/data"')
    recipe = (
        f'name = "thing"\n{MAINTAINER}'
        'output.thing = { target = "debian", version = "1", machine = "any" }\n'
        '[[layer]]\ndescription = "a thing"\nsource.file = "thing.tar.gz"\n'
        'steps.install = ["install.sh"]\n'
    )
    (tmp_path / "pkggen.toml").write_text(recipe)
    pkggen(tmp_path, "render", "thing")
    run("dpkg-buildpackage", "--no-sign", "--build=all", cwd=tmp_path / "out/thing")
    assert "./usr/lib/thing/data" in run("dpkg-deb", "-c", tmp_path / "out/thing_1-1_all.deb")

    (tmp_path / "pkggen.toml").write_text(f'{recipe}debian.multi_arch = "same"')
    refusal = pkggen(tmp_path, "render", "thing", status=1).stderr
    assert f'{origin_of(tmp_path, "multi_arch")}: debian.multi_arch is "same"' in refusal


def test_changelog_grows_and_keeps_what_is_there(tmp_path):
    mirror = tmp_path / "mirror"
    mirror.mkdir()
    (tmp_path / "pkggen.lock").write_text(debian.stand_ins(mirror))
    changelog = render(tmp_path) / "changelog"
    mine = changelog.read_bytes().replace(
        b"\n\n --", b"\n  * My own words, in Latin-1: \xe9.\n\n --"
    )
    changelog.write_bytes(mine)
    pkggen(tmp_path, "render", OUTPUT, "--check")

    for _ in range(2):
        pkggen(
            tmp_path, "bump", "--rebuild", OUTPUT, "--render", "--no-check", mirror=mirror.as_uri()
        )
    assert changelog.read_bytes().endswith(mine)
    changelog.write_bytes(changelog.read_bytes().replace(b"\xe9", b"e"))
    render(tmp_path, "--at=2.12.0", recipe=MAINTAINER + OWN_PATCH)
    assert entries(changelog) == ["2.12.0-1", "2.11.0-3", "2.11.0-2", "2.11.0-1"]
    stamps = run("dpkg-parsechangelog", "--all", "--format=rfc822", "-STimestamp", "-l", changelog)
    assert stamps.split() == sorted(set(stamps.split()), reverse=True)
    # Those who had 2.11.0 were told then.
    assert entries(changelog.with_name("python3-tensorflow.NEWS")) == ["2.11.0-1"]
    assert not list(changelog.parent.glob("*.orig"))


def test_changelog_says_when_a_release_is_returned_to(tmp_path):
    for version in ("2.11.0", "2.12.0", "2.11.0", "2.11.0"):
        folder = render(tmp_path, f"--at={version}", recipe=MAINTAINER + OWN_PATCH)
    assert entries(folder / "changelog") == ["2.11.0-1", "2.12.0-1", "2.11.0-1"]
    assert re.findall(r"\* (.*)", (folder / "changelog").read_text()) == [
        "Return to upstream release 2.11.0.",
        "New upstream release 2.12.0.",
        "New upstream release 2.11.0.",
    ]


def test_entry_of_the_maintainer_stays_on_top(tmp_path):
    changelog = render(tmp_path) / "changelog"
    ours = changelog.read_text()
    changelog.write_text(ours.replace("2.11.0-1", "2.11.0-1~ppa1") + "\n" + ours)
    render(tmp_path)
    assert entries(changelog) == ["2.11.0-1~ppa1", "2.11.0-1"]


def test_candidate_sorts_before_its_release_and_epoch_after(tmp_path):
    (tmp_path / "own.tar.gz").touch()
    recipe = MAINTAINER + '[[layer]]\nsource.file = "own.tar.gz"\n'
    [version] = entries(render(tmp_path, "--at=2.11.0-rc1", recipe=recipe) / "changelog")
    run("dpkg", "--compare-versions", version, "lt", "2.11.0-1")
    folder = render(tmp_path, recipe=recipe + "epoch = 1\n")
    assert entries(folder / "changelog")[0] == "1:2.11.0-1"
    assert "orig=tensorflow_2.11.0.orig.tar.gz" in (folder / "lay-out").read_text()


def test_uscan_finds_the_newest_tag(tmp_path):
    need("uscan")
    tags = ("v2.11.0", "v2.12.0-rc1", "v2.12.0-rc0", "nightly")
    upstream = debian.repository(tmp_path / "upstream", debian.HERE / "io", *tags)
    folder = render(tmp_path, recipe=f'{MAINTAINER}upstream.git = "{upstream.as_uri()}"')
    report = run("uscan", "--no-conf", "--report", "--dehs", cwd=folder.parent)
    assert "<upstream-version>2.12.0~rc1<" in report


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ('maintainers = ["Only A Name"]', "needs a name and an address"),
        ('[[layer]]\nwhen = "dev"\npackage = "Lib_Dev"', 'line 3: package has "Lib_Dev"'),
        ('[[layer]]\ndepends = ["a1, b1"]', 'line 2: depends has "a1, b1"'),
        ('[[layer]]\nconflicts = ["a1 | b1"]', "one package"),
        ('[[layer]]\ndebian.install = ["../etc"]', "debian.install"),
        ('[[layer]]\ndebian.gcc = "{unheard}"', "unknown placeholders"),
        ('[[layer]]\ndebian.lintian = [{ tag = "a-tag" }]', "why"),
        ('[[layer]]\ndebian.dh.dh_auto_build = ["-v"]', "debhelper command"),
        ('[[layer]]\nenv.work = "x"', "needs the variable work"),
    ],
)
def test_refused(tmp_path, recipe, message):
    (tmp_path / "pkggen.toml").write_text(recipe)
    assert message in pkggen(tmp_path, "render", OUTPUT, status=1).stderr


def test_relations_of_other_targets_are_respelt(tmp_path):
    layer = (
        '[[layer]]\nwhen = "cc"\ndepends = ["a1>1.2"]\n'
        'provides = ["b1", "c1=2", { name = "d1", versioned = false }]\n'
        'optdepends = ["d1>=3: more"]\ncheckdepends = ["e1"]\n'
    )
    source, *binaries = stanzas(render(tmp_path, recipe=MAINTAINER + layer) / "control")
    [cc] = (binary for binary in binaries if binary["Package"] == "libtensorflow-cc2")
    assert "a1 (>> 1.2)" in relations(cc["Depends"])
    assert relations(cc["Provides"]) == ["b1 (= ${binary:Version})", "c1 (= 2)", "d1"]
    assert relations(cc["Suggests"]) == ["d1 (>= 3)"]
    assert "e1 <!nocheck>" in relations(source["Build-Depends"])


@pytest.mark.parametrize(
    ("options", "limits", "commands"),
    [
        ("parallel=3 ram=2048", "--jobs=3 --local_ram_resources=2048", ["build", "test"]),
        ("nocheck parallel=x", "--jobs=1", ["build"]),
    ],
)
def test_deb_build_options(tmp_path, options, limits, commands):
    (tmp_path / "thing.tar.gz").touch()
    (tmp_path / "pkggen.toml").write_text(
        f'name = "thing"\n{MAINTAINER}output.thing = {{ target = "debian", version = "1" }}\n'
        '[[layer]]\ndescription = "a thing"\nsource.file = "thing.tar.gz"\n'
        'bazel.targets = ["//:a"]\ndebian.bazel_tests = ["//..."]\n'
    )
    pkggen(tmp_path, "render", "thing")
    bazel, folder = stub(tmp_path / "bin", "my bazel"), tmp_path / "out/thing/debian"
    env = {"PATH": "/usr/bin:/bin", "BAZEL": str(bazel), "DEB_BUILD_OPTIONS": options}
    run(folder / "steps", "build", env=env)
    assert (folder / "work/trees/thing/.bazelrc").read_text().strip() == f"build {limits}"
    assert [call[0] for call in calls(bazel) if call != ["shutdown"]] == commands


def test_the_jdk_is_that_of_the_machine_that_builds(tmp_path):
    need("bazel-4")  # which brings a JDK
    jdk, *_ = Path("/usr/lib/jvm").glob("java-[1-9][0-9]-openjdk-*")
    (tmp_path / "thing.tar.gz").touch()
    (tmp_path / "show.sh").write_text('echo "$JAVA_HOME"')
    (tmp_path / "pkggen.toml").write_text(
        f'name = "thing"\n{MAINTAINER}output.thing = {{ target = "debian", version = "1" }}\n'
        '[[layer]]\ndescription = "a thing"\nsource.file = "thing.tar.gz"\n'
        f'debian.jdk = "{jdk.name.split("-")[1]}"\nsteps.build = ["show.sh"]\n'
    )
    pkggen(tmp_path, "render", "thing")
    cross = ["dpkg-architecture", "-as390x", "-c", "debian/steps", "build"]
    assert run(*cross, cwd=tmp_path / "out/thing") == f"{jdk}\n"


def test_only_ibm_z_gets_big_endian_data_from_a_source_package_for_two_machines(tmp_path):
    (tmp_path / "pkggen.toml").write_text('output.tensorflow-s390x.machine = ["s390x", "x86_64"]')
    pkggen(tmp_path, "render", "tensorflow-s390x")
    debian = tmp_path / "out/tensorflow-s390x/debian"
    assert "\nArchitecture: amd64 s390x\n" in (debian / "control").read_text()
    assert "_big_endian_icu" in (debian / "steps.s390x").read_text()
    assert "_big_endian_icu" not in (debian / "steps.amd64").read_text()
    run("shellcheck", *debian.glob("steps*"))
