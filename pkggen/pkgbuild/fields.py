"""The variables that mean something to makepkg."""

import re

SUMS = ("ck", "md5", "sha1", "sha224", "sha256", "sha384", "sha512", "b2")
RELATIONS = ("depends", "optdepends", "provides", "conflicts", "replaces")
BUILD_RELATIONS = ("makedepends", "checkdepends")
# A package's function may set these and its relations.
ATTRIBUTES = (
    *("pkgdesc", "url", "arch", "license", "groups", "backup", "options", "install"),
    "changelog",
)
_OF_THE_BASE = ("pkgbase", "pkgname", "pkgver", "pkgrel", "epoch", "noextract", "validpgpkeys")
_OF_THE_SOURCES = ("source", *(f"{kind}sums" for kind in SUMS))

# Its settings and its own state, any of which a PKGBUILD can overwrite.
_OF_MAKEPKG = re.compile(
    r"""
    ASDEPS | BUILD(DIR|ENV|FILE|FUNC|LOG|PKG|SCRIPT|TOOL|TOOLVER) | CARCH | CHECKFUNC | CHOST
    | CLEAN(BUILD|UP) | COMPRESS\w+ | (C|CPP|CXX|LD|LTO|MAKE|RUST|GIT)FLAGS | DBGSRCDIR | DEBUG_\w+
    | DEP_BIN | DISTCC_HOSTS | CCACHE_PREFIX | DLAGENTS | (DOC|MAN|LIB)_DIRS | E_[A-Z_]+ | EXIT_CODE
    | FAKEROOTKEY | FORCE | GENINTEG | GPGKEY | HOLDVER | HOME | IFS | IGNOREARCH | INFAKEROOT
    | INSTALL | INTEGRITY_CHECK | LANG | LIBMAKEPKG_\w+ | LIBRARY | LOG(DEST|GING) | MAKEPKG_\w+
    | NEEDED | NO(ARCHIVE|BUILD|DEPS|EXTRACT|VERIFY) | NPROC | OPTIONS | PACKAGER | PACMAN\w* | PATH
    | PKG(DEST|EXT|FUNC|LIST|VERFUNC) | PREPAREFUNC | PURGE_TARGETS | R_DEPS_\w+ | REPKG
    | REPRODUCIBLE | RMDEPS | RUN_(CHECK|PREPARE|VERIFY) | SIGN(PKG|WITHKEY)
    | SKIP(CHECKSUMS|PGPCHECK)
    | SOURCE(ONLY|_DATE_EPOCH) | SPLITPKG | SRC(DEST|EXT|PKGDEST) | STRIP(LTO|_\w+) | USE_COLOR
    | VCSCLIENTS | VERIFY(FUNC|SOURCE) | XDG_\w+ | ARGLIST | OPT(RET|_LONG|_SHORT)
    | ALL_OFF | BLUE | BOLD | GREEN | RED | YELLOW | BASH_\w+ | PWD | REPLY | PS4
    | \w+_functions | (build|packaging)_options | pkgbuild_schema_\w+ | tidy_\w+ | known_hash_algos
    | extra_environment | basever | pkgarch | pkgdirbase | pkgdir | srcdir | startdir | xdata
    | options_\w+
    """,
    re.VERBOSE,
)


def is_field(name: str) -> bool:
    """Whether .SRCINFO has it."""
    return name in (*_OF_THE_BASE, *ATTRIBUTES) or is_relation(name) or is_of_the_sources(name)


def is_relation(name: str) -> bool:
    """Like `depends` or `depends_x86_64`."""
    return name.partition("_")[0] in (*RELATIONS, *BUILD_RELATIONS)


def is_of_the_sources(name: str) -> bool:
    """Like `source` or `sha256sums_x86_64`."""
    return name.partition("_")[0] in _OF_THE_SOURCES


def is_read_by_makepkg(name: str) -> bool:
    return is_field(name) or bool(_OF_MAKEPKG.fullmatch(name))
