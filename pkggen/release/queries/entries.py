"""Which entries are answered, and the entry that a clone gives or a source's address implies."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pkggen.errors import PkggenError, unknown
from pkggen.plan.source import GitTag, Source
from pkggen.tomlfile import parse_toml, read_text

FILE = ".nvchecker.toml"

# Each of nvchecker's sources that only asks a web server, with its keys. Others run a command,
# read this machine's files or need a secret. `git` is answered by pkggen's own runner.
_TAGS = ("branch", "host", "use_max_tag")
_SOURCES = {
    "anitya": ("anitya", "anitya_id"),
    "apt": ("arch", "mirror", "pkg", "repo", "srcpkg", "strip_release", "suite"),
    "archpkg": ("archpkg", "provided", "strip_release"),
    "aur": ("aur", "strip_release"),
    "bitbucket": ("bitbucket", "branch", "use_max_tag"),
    "cpan": ("cpan",),
    "cran": ("cran",),
    "cratesio": ("cratesio", "use_pre_release"),
    "debianpkg": ("debianpkg", "strip_release", "suite"),
    "gems": ("gems",),
    "git": ("git",),
    "gitea": ("gitea", *_TAGS, "use_latest_release"),
    "github": ("github", *_TAGS, "use_latest_release", "use_max_release", "use_release_name"),
    "gitlab": ("gitlab", *_TAGS),
    "hackage": ("hackage",),
    "httpheader": ("url", "header", "regex", "follow_redirects"),
    "launchpad": ("launchpad",),
    "manual": ("manual",),
    "npm": ("npm",),
    "packagist": ("packagist",),
    "pagure": ("pagure", "host"),
    "pypi": ("pypi", "use_pre_release"),
    "regex": ("url", "regex", "encoding"),
    "repology": ("repology", "repo", "subrepo"),
    "ubuntupkg": ("ubuntupkg", "strip_release", "suite"),
}
_TEXTS = ("prefix", "from_pattern", "to_pattern", "include_regex", "exclude_regex", "ignored")
_OF_ALL = ("source", *_TEXTS, "sort_version_key", "user_agent")

_ON_A_FORGE = re.compile(
    r"(?P<repository>\w+://.+?)(?:/-)?/(?:archive/(?:refs/tags/)?|releases/download/)"
    r"(?P<tag>[^/]+?)(?:/.*|\.tar\.\w+|\.tgz|\.zip)"
)
_ON_PYPI = re.compile(
    r"\w+://[^/]+/packages/(?:(?:source|[cp][py][\w.]+)/\w/(?P<project>[^/]+)/[^/]+"
    r"|[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{60}/(?P<file>[^/]+?)-\d[^/]*)"
)


@dataclass(frozen=True)
class Query:
    name: str
    keys: dict[str, Any]
    origin: str


def checked(name: str, keys: Mapping[str, Any], origin: str) -> Query:
    source = keys.get("source")
    if not isinstance(source, str) or source not in _SOURCES:
        raise PkggenError(
            f"{origin}: the source {source!r} is refused, since nothing from a clone may be run",
            f"use one of {', '.join(_SOURCES)}; or run nvchecker yourself, if you trust the file",
        )
    known = (*_OF_ALL, *_SOURCES[source])
    for key, value in keys.items():
        if key not in known:
            raise unknown(f"key that pkggen takes for the source {source}:", key, known, origin)
        if key in (*_TEXTS, source) and not isinstance(value, str):
            raise PkggenError(f"{origin}: {key} must be a text", "put it in quotes")
    if source == "git" and "git" not in keys:
        raise PkggenError(f"{origin}: it names no repository", 'add git = "URL"')
    if keys.get("sort_version_key", "vercmp") not in ("parse_version", "vercmp"):
        raise PkggenError(f"{origin}: sort_version_key is unknown", "use parse_version or vercmp")
    return Query(name, dict(keys), origin)


def in_the_clone(folder: Path, pkgbase: str) -> Query | None:
    """The package's own table, or the only one."""
    if not (folder / FILE).exists():
        return None
    tables = parse_toml(read_text(folder / FILE, FILE), FILE)
    tables.pop("__config__", None)  # It names files of keys, and a proxy.
    name = next(iter(tables)) if len(tables) == 1 else pkgbase
    if not isinstance(tables.get(name), dict):
        raise PkggenError(f"{FILE}: it has no table [{pkgbase}]", "name the package's table so")
    return checked(name, tables[name], f"{FILE}, [{name}]")


def from_addresses(sources: Iterable[Source], version: str) -> Query | None:
    """Of the first source that has the version in a tag, or in a path like PyPI's."""
    for source in sources:
        url = source.url or ""
        if isinstance(source, GitTag) and version in source.tag:
            return _of_tags(source, url, source.tag, version)
        if version in url and (found := _ON_PYPI.fullmatch(url)):
            project = found["project"] or found["file"]
            return Query(project, {"source": "pypi", "pypi": project}, source.origin)
        if (found := _ON_A_FORGE.fullmatch(url)) and version in found["tag"]:
            return _of_tags(source, f"{found['repository']}.git", found["tag"], version)
    return None


def _of_tags(source: Source, url: str, tag: str, version: str) -> Query:
    before, _, after = map(re.escape, tag.partition(version))
    pattern = rf"^{before}({re.escape(version[0]) if version[0].isalpha() else ''}\d.*){after}$"
    keys = {"include_regex": pattern, "from_pattern": pattern, "to_pattern": r"\1"}
    return Query(source.name, {"source": "git", "git": url, **keys}, source.origin)
