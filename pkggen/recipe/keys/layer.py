"""The keys of a layer."""

from typing import Annotated, Literal

from msgspec import field

from pkggen.recipe.keys.check import Check
from pkggen.recipe.keys.debian import Debian
from pkggen.recipe.keys.homebrew import Homebrew
from pkggen.recipe.keys.script import Script
from pkggen.recipe.keys.text import (
    Count,
    FileName,
    Inside,
    Line,
    Lines,
    Text,
    Url,
    Variable,
    Word,
    Words,
    doc,
)
from pkggen.recipe.keys.verify import Verify
from pkggen.tomlfile import Sha512, Table

FileKind = Literal["archive", "patch", "file"]


class SourceKeys(Table, frozen=True):
    url: Annotated[Url | None, doc("An archive or a file to download")] = None
    git: Annotated[Url | None, doc("A repository; needs `tag`")] = None
    tag: Line | None = None
    file: Annotated[FileName | None, doc("A file of your own, beside the recipe")] = None
    checkout: Annotated[Line | None, doc('A folder that the user has, like ".."')] = None
    name: Annotated[FileName | None, doc("What the download is called")] = None
    kind: Annotated[FileKind | None, doc("By default, what the name's ending says")] = None
    strip: Annotated[Count, doc("Leading folders to drop from an archive")] = 1
    why: Text = ""


class PatchKeys(Table, frozen=True):
    file: Annotated[FileName | None, doc("A patch of your own, beside the recipe")] = None
    url: Annotated[Url | None, doc("A patch to download, unless you have its `file`")] = None
    name: Annotated[FileName | None, doc("What the download is called")] = None
    why: Annotated[Text, doc("Becomes the comment above the patch")] = ""
    sha512: Annotated[Sha512 | None, doc("Stands in for a `file` that is missing")] = None
    strip: Annotated[Count, doc("patch's -p")] = 1
    dir: Annotated[Inside | None, doc("patch's -d: in the tree, or in the prefix")] = None
    run: Annotated[Word | None, doc("Only this run's tree")] = None
    stage: Annotated[Literal["prepare", "package"], doc("The tree, or installed files")] = "prepare"
    split: Annotated[Word | None, doc("At the package stage: whose files")] = None
    copy_to: Annotated[Inside | None, doc("Do not apply it: copy it here in the tree")] = None
    left_out: Annotated[Text, doc("Of a known fix: why the recipe has no use for it")] = ""


class EditKeys(Table, frozen=True):
    file: Inside
    replace: Annotated[Text, doc(r"Takes the place of every match; \1 is a pattern's group")]
    find: Annotated[Text, doc("Plain text; the build fails without it")] = ""
    pattern: Annotated[Line | None, doc("In place of `find`: a pattern, as for sed -E")] = None
    last: Annotated[bool, doc("Make it after the edits of later layers")] = False
    why: Text = ""


class Bazel(Table, frozen=True):
    version: Line = ""
    url: Annotated[Line, doc("A binary to download; empty for the system's Bazel")] = ""
    configs: Annotated[Lines, doc("Each becomes --config=NAME")] = ()
    flags: Lines = ()
    targets: Lines = ()


class Wheel(Table, frozen=True):
    script: Annotated[Inside | None, doc("Run after Bazel, to write the wheel to a folder")] = None
    flags: Annotated[Lines, doc("For the script")] = ()
    folder: Annotated[Inside | None, doc("Where Bazel itself leaves the wheel")] = None
    libraries: Annotated[Lines, doc("Those that `build --prebuilt` must be given")] = ()


class Resources(Table, frozen=True):
    disk: Annotated[Count, doc("GiB for each run; `build` warns if there is less")] = 0
    memory: Annotated[Count, doc("GiB")] = 0


class Steps(Table, frozen=True):
    helpers: Annotated[tuple[Inside, ...], doc("Functions for other steps to call")] = ()
    prepare: Annotated[tuple[Inside, ...], doc("In the tree, after patches and edits")] = ()
    configure: Annotated[tuple[Inside, ...], doc("In the tree, before Bazel")] = ()
    build: Annotated[tuple[Inside, ...], doc("In the tree, after Bazel; fills $STAGE")] = ()
    prebuilt: Annotated[tuple[Inside, ...], doc("Fills $STAGE from a built wheel")] = ()
    install: Annotated[tuple[Inside, ...], doc("From $STAGE to $DESTDIR")] = ()


class Component(Table, frozen=True):
    recipe: Word
    version: Annotated[Line, doc("Empty where no matching release is known")] = ""
    set: Annotated[dict[Word, bool | int | Line | Lines], doc("Its settings")] = field(
        default_factory=dict
    )


class Layer(Table, frozen=True):
    when: Annotated[Line, doc('Terms that must all hold, like "arch lib >=2.11 !opt"')] = ""
    why: Annotated[Text, doc("For the reader")] = ""
    recipe: Annotated[Word | None, doc("In pkggen.toml: the recipe that it is meant for")] = None
    unsupported: Annotated[Text, doc("Refuse this combination, for this reason")] = ""
    needs_patch: Annotated[Text, doc("The same, until a layer gives a patch")] = ""
    warning: Annotated[Text, doc("Say this whenever the combination is used")] = ""
    remove: Annotated[
        dict[str, tuple[Text, ...] | dict[str, tuple[Text, ...]]],
        doc("Entries of earlier layers to drop, by key"),
    ] = field(default_factory=dict)

    package: Annotated[Line, doc("The package's name")] = ""
    skip: Annotated[bool, doc("Leave this package out")] = False
    description: Line = ""
    features: Annotated[Lines, doc('Follow the description, as "(with A and B)"')] = ()
    homepage: Url | None = None
    license: Annotated[Line, doc("An SPDX expression")] = ""
    epoch: Count = 0
    options: Annotated[Lines, doc("makepkg's options")] = ()

    needs: Annotated[Words, doc("Splits of the same variant, at the same version")] = ()
    depends: Lines = ()
    makedepends: Lines = ()
    checkdepends: Lines = ()
    optdepends: Annotated[Lines, doc('Like "name: what it adds"')] = ()
    provides: Annotated[Lines, doc("The version is added for you")] = ()
    conflicts: Lines = ()
    replaces: Lines = ()

    source: Annotated[SourceKeys | None, doc("The tree that is built")] = None
    sources: Annotated[tuple[SourceKeys, ...], doc("More; steps get $SOURCE_NAME")] = ()
    patches: tuple[PatchKeys, ...] = ()
    known_fixes: Annotated[tuple[PatchKeys, ...], doc("Patches that others needed")] = ()
    edits: tuple[EditKeys, ...] = ()
    components: Annotated[tuple[Component, ...], doc("Other recipes built with this one")] = ()

    env: Annotated[dict[Variable, Text], doc("Exported for the build, as plain text")] = field(
        default_factory=dict
    )
    tunable: Annotated[
        dict[Variable, Text], doc("Variables of `env` that whoever builds may set, with their help")
    ] = field(default_factory=dict)
    separate_runs: Annotated[bool, doc("Give each run a tree and a build of its own")] = False
    bazel: Bazel = Bazel()
    wheel: Wheel = Wheel()
    steps: Steps = Steps()
    tools: Annotated[Lines, doc("Programs that the steps call; `build` looks for them first")] = ()
    resources: Resources = Resources()

    check: Check = Check()
    verify: Verify = Verify()
    debian: Debian = Debian()
    homebrew: Homebrew = Homebrew()
    script: Script = Script()
