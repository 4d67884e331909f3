"""The keys of a layer. Each declares its level, and how it merges if its type does not say."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import field

from pkggen.plan.check import Check
from pkggen.plan.targets import TARGETS, keys_of
from pkggen.plan.verify import Verify
from pkggen.schema import (
    Arguments,
    Count,
    FileName,
    Inside,
    Level,
    Line,
    Lines,
    Merge,
    Text,
    Url,
    Variable,
    Word,
    Words,
    doc,
)
from pkggen.tomlfile import Sha512, Table, matching

OUTPUT, VARIANT, RUN, PACKAGE = Level.OUTPUT, Level.VARIANT, Level.RUN, Level.PACKAGE

FileKind = Literal["archive", "patch", "file"]
# What to drop from a list or a table. Tables nest to any depth, and `document` checks those.
Removals = tuple[Text, ...] | dict[str, Any]
Commit = Annotated[str, matching("[0-9a-fA-F]{40}", "a whole commit id, of 40 hexadecimal digits")]
Fingerprint = Annotated[
    str, matching("(?: *[0-9A-Fa-f]){40} *", "a key's whole fingerprint, of 40 hexadecimal digits")
]
Prefix = Annotated[
    str, matching(r"(?:/[A-Za-z0-9_+-][A-Za-z0-9._+-]*)+/?", 'an absolute path, like "/opt/name"')
]


class SourceKeys(Table, frozen=True):
    url: Annotated[Url | None, doc("An archive or a file to download")] = None
    git: Annotated[Url | None, doc("A repository; needs `tag` or `commit`")] = None
    tag: Annotated[Line | None, doc('The tag to build, like "v{version}"')] = None
    commit: Annotated[Commit | None, doc("In place of `tag`: all 40 digits")] = None
    signature: Annotated[
        Line | bool, doc("Its URL or file; for git, true. Needs `validpgpkeys`")
    ] = False
    file: Annotated[FileName | None, doc("A file of your own, beside the recipe")] = None
    checkout: Annotated[
        Line | None, doc('A folder that the user has, like "..": for scripts and PKGBUILDs')
    ] = None
    name: Annotated[FileName | None, doc("What the download is called")] = None
    kind: Annotated[FileKind | None, doc("By default, what the name's ending says")] = None
    strip: Annotated[Count, doc("Leading folders to drop from an archive")] = 1
    why: Annotated[Text, doc("A note for the reader")] = ""


class PatchKeys(Table, frozen=True):
    file: Annotated[FileName | None, doc("A patch of your own, beside the recipe")] = None
    url: Annotated[Url | None, doc("A patch to download, unless you have its `file`")] = None
    name: Annotated[FileName | None, doc("What the download is called")] = None
    why: Annotated[Text, doc("Becomes the comment above the patch")] = ""
    when: Annotated[Line, doc('The releases of its layer that need it, like "<2.12"')] = ""
    replaces: Annotated[Line, doc("An earlier layer's patch, whose place it takes")] = ""
    sha512: Annotated[
        Sha512 | None, doc("Stands in for a missing `file`: `render` then warns, and `check` fails")
    ] = None
    strip: Annotated[Count, doc("patch's -p")] = 1
    dir: Annotated[
        Inside | None,
        doc("patch's -d: a folder of the tree or, at the package stage, of the prefix"),
    ] = None
    run: Annotated[Word | None, doc("Apply it only in the tree of this run")] = None
    stage: Annotated[
        Literal["prepare", "package"], doc("Whether it patches the tree, or the installed files")
    ] = "prepare"
    split: Annotated[Word | None, doc("At the package stage: the split whose files it patches")] = (
        None
    )
    copy_to: Annotated[
        Inside | None, doc("Do not apply it: copy it to this path, for the build to apply")
    ] = None
    left_out: Annotated[Text, doc("Of a known fix: why the recipe has no use for it")] = ""


class EditKeys(Table, frozen=True):
    file: Annotated[Inside, doc("A file of the tree")]
    replace: Annotated[
        Text, doc("Takes the place of every match; after a pattern, `\\1` to `\\9` are its groups")
    ]
    find: Annotated[Text, doc("Plain text, which may span lines")] = ""
    pattern: Annotated[Line | None, doc("In place of `find`: a pattern, as for sed -E")] = None
    last: Annotated[bool, doc("Make it after the edits of later layers")] = False
    why: Annotated[Text, doc("Becomes the comment above the edit")] = ""


class Bazel(Table, frozen=True):
    version: Annotated[Line, VARIANT, doc("The version that builds this release")] = ""
    url: Annotated[
        Line, OUTPUT, doc("A binary to download, with {bazel_version}; empty for the system's")
    ] = ""
    configs: Annotated[Lines, doc("Each becomes --config=NAME")] = ()
    flags: Annotated[Arguments, doc("For `bazel build`")] = ()
    targets: Annotated[Lines, doc("Bazel runs only if there are some")] = ()


class Wheel(Table, frozen=True):
    script: Annotated[
        Inside | None, doc("Run after Bazel, with the folder for the wheel as its last argument")
    ] = None
    flags: Annotated[Arguments, doc("For the script")] = ()
    folder: Annotated[Inside | None, doc("In place of a script: where Bazel leaves the wheel")] = (
        None
    )
    libraries: Annotated[Lines, VARIANT, doc("Those that `build --prebuilt` must be given")] = ()


class Resources(Table, frozen=True):
    disk: Annotated[Count, doc("GiB for each run; `build` warns if there is less")] = 0
    memory: Annotated[Count, doc("GiB for the build; `build` warns if there is less")] = 0


class PlacedStep(Table, frozen=True):
    file: Annotated[Inside, doc("Your step")]
    before: Annotated[Inside, doc("The step that this one runs ahead of")]


StepFiles = tuple[Inside | PlacedStep, ...]


class Steps(Table, frozen=True):
    helpers: Annotated[
        StepFiles, VARIANT, doc("Functions for other steps to call: find-wheel.sh is `_find_wheel`")
    ] = ()
    unpack: Annotated[StepFiles, doc("Run in the fresh tree, before the patches")] = ()
    prepare: Annotated[StepFiles, doc("Run in the tree, after patches and edits")] = ()
    configure: Annotated[StepFiles, doc("Run in the tree, before Bazel; their exports stay")] = ()
    build: Annotated[
        StepFiles, doc("Run in the tree, after Bazel; they leave their results in $STAGE")
    ] = ()
    check: Annotated[StepFiles, doc("Run in the tree, after the build: the project's tests")] = ()
    prebuilt: Annotated[
        StepFiles, VARIANT, doc("Run in place of those five, to fill $STAGE from a wheel")
    ] = ()
    install: Annotated[
        StepFiles, PACKAGE, doc("Copy from $STAGE to $DESTDIR, for one package")
    ] = ()


class Provision(Table, frozen=True):
    name: Annotated[Line, doc("What is provided")]
    versioned: Annotated[bool, doc("False to provide the bare name")] = True


class Component(Table, frozen=True):
    recipe: Annotated[Word, doc("Its name")]
    version: Annotated[Line, doc("Empty where no matching release is known")] = ""
    set: Annotated[dict[Word, bool | int | Line | Lines], doc("Its settings")] = field(
        default_factory=dict
    )


class CommonKeys(Table, frozen=True):
    # These four are about the layer itself, and so have no level.
    when: Annotated[Line, doc('Terms that must all hold, like "arch lib >=2.11 !opt"')] = ""
    why: Annotated[Text, doc("A note for the reader")] = ""
    recipe: Annotated[
        Word | None, doc("In pkggen.toml: the recipe that it is for, such as a component")
    ] = None
    remove: Annotated[dict[str, Removals], doc("Entries of earlier layers to drop, by key")] = (
        field(default_factory=dict)
    )

    unsupported: Annotated[Text, VARIANT, doc("Refuse this combination, for this reason")] = ""
    needs_patch: Annotated[Text, VARIANT, doc("The same, until a layer gives a patch")] = ""
    warning: Annotated[Text, VARIANT, doc("Say this whenever the combination is used")] = ""

    package: Annotated[Line, PACKAGE, doc("The package's name")] = ""
    skip: Annotated[bool, PACKAGE, doc("Leave this package out")] = False
    description: Annotated[Line, PACKAGE, doc("What the package is, in one line")] = ""
    features: Annotated[Lines, PACKAGE, doc('Follow the description, as "(with A and B)"')] = ()
    homepage: Annotated[Url | None, PACKAGE, doc("The project's web page")] = None
    license: Annotated[Line, PACKAGE, doc("An SPDX expression")] = ""
    epoch: Annotated[Count, OUTPUT, doc("Raise it to go back to an older version")] = 0
    options: Annotated[Lines, OUTPUT, doc("makepkg's options; a later lto replaces !lto")] = ()

    needs: Annotated[
        Words, PACKAGE, doc("Splits of the same variant that it depends on, at the same version")
    ] = ()
    depends: Annotated[Lines, PACKAGE, doc("What it needs in order to run")] = ()
    makedepends: Annotated[Lines, VARIANT, doc("What the build needs")] = ()
    checkdepends: Annotated[Lines, VARIANT, doc("What `steps.check` need")] = ()
    optdepends: Annotated[Lines, PACKAGE, doc('Like "name: what it adds"')] = ()
    provides: Annotated[
        tuple[Line | Provision, ...],
        PACKAGE,
        doc("Each gets the version added; a library like libz.so gets its SONAME's"),
    ] = ()
    conflicts: Annotated[Lines, PACKAGE, doc("What cannot be installed beside it")] = ()
    replaces: Annotated[Lines, PACKAGE, doc("Earlier names of the package")] = ()

    # Only a PKGBUILD has these.
    install: Annotated[FileName | None, PACKAGE, doc("Arch: a script that pacman runs")] = None
    changelog: Annotated[
        FileName | None, PACKAGE, doc("Arch: the file that `pacman -Qc` shows")
    ] = None
    backup: Annotated[
        tuple[Inside, ...],
        PACKAGE,
        doc('Arch: files whose edits an upgrade keeps, like "etc/a.conf"'),
    ] = ()
    groups: Annotated[Lines, PACKAGE, doc("Arch: the groups that it belongs to")] = ()
    validpgpkeys: Annotated[
        tuple[Fingerprint, ...], OUTPUT, doc("Arch: fingerprints of the keys that may sign sources")
    ] = ()
    prefix: Annotated[Prefix, VARIANT, doc("Arch: what steps get as $PREFIX")] = "/usr"

    # A url and a git tag do not mix, so a later source takes the earlier one's place whole.
    source: Annotated[SourceKeys | None, OUTPUT, Merge.REPLACE, doc("The tree that is built")] = (
        None
    )
    sources: Annotated[
        tuple[SourceKeys, ...],
        VARIANT,
        Merge.AMEND,
        doc("More sources, each with a `name`; steps get $SOURCE_NAME"),
    ] = ()
    patches: Annotated[tuple[PatchKeys, ...], RUN, Merge.AMEND, doc("Applied in this order")] = ()
    known_fixes: Annotated[
        tuple[PatchKeys, ...],
        VARIANT,
        Merge.AMEND,
        doc("Patches that others needed, and that the recipe does not apply"),
    ] = ()
    edits: Annotated[
        tuple[EditKeys, ...], RUN, doc("Replacements in files, after the patches")
    ] = ()
    components: Annotated[
        tuple[Component, ...], OUTPUT, Merge.AMEND, doc("Other recipes built with this one")
    ] = ()

    env: Annotated[dict[Variable, Text], RUN, doc("Exported for the build, as plain text")] = field(
        default_factory=dict
    )
    tunable: Annotated[
        dict[Variable, Text],
        RUN,
        doc("Variables of `env` that whoever builds may set, each with its help"),
    ] = field(default_factory=dict)
    separate_runs: Annotated[bool, VARIANT, doc("Give each run a tree and a build of its own")] = (
        False
    )
    bazel: Annotated[Bazel, RUN, doc("How Bazel builds")] = Bazel()
    wheel: Annotated[Wheel, RUN, doc("How the wheel is made")] = Wheel()
    steps: Annotated[Steps, RUN, doc("Bash files")] = Steps()
    tools: Annotated[
        Lines, VARIANT, doc("Programs that the steps call; `build` looks for them first")
    ] = ()
    resources: Annotated[Resources, RUN, doc("What the build needs of the machine")] = Resources()

    check: Annotated[Check, RUN, doc("What [`check`](checks.md) needs to know")] = Check()
    verify: Annotated[Verify, PACKAGE, doc("What [`verify`](verify.md) holds a package to")] = (
        Verify()
    )


def _table_of(target: str) -> type[msgspec.Struct]:
    """A target declares a type for each level, and a layer has all their keys in one table."""
    fields: list[Any] = [
        (key.name, Annotated[key.type, level], _default_of(key))
        for level, table in keys_of(target).tables.items()
        for key in msgspec.structs.fields(table)
    ]
    return msgspec.defstruct(target.capitalize(), fields, bases=(Table,), frozen=True)


def _default_of(key: msgspec.structs.FieldInfo) -> object:
    has_factory = key.default_factory is not msgspec.NODEFAULT
    return field(default_factory=key.default_factory) if has_factory else key.default


if TYPE_CHECKING:
    Layer = CommonKeys
else:
    _tables = {target: _table_of(target) for target in TARGETS if keys_of(target).tables}
    Layer = msgspec.defstruct(
        "Layer",
        [
            (target, Annotated[table, doc(f"For the [{target}]({target}.md) target")], table())
            for target, table in _tables.items()
        ],
        bases=(CommonKeys,),
        frozen=True,
    )
