"""Putting a finished build's files in the user's folder, with a manifest."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from pkggen import __version__
from pkggen.build.manifest import Linked, manifest_path
from pkggen.build.request import Built, Request
from pkggen.build.tally import Tally
from pkggen.files import File, copy_whole, exclusive, write_together
from pkggen.plan.output import Plan
from pkggen.plan.source import Pin, Source
from pkggen.sources.checksums import file_pin
from pkggen.sources.network import redact


@dataclass(frozen=True)
class Subject:
    """What was built."""

    output: str
    version: str
    release: str
    sources: Sequence[Source]
    variants: Sequence[str] = ()
    settings: Mapping[str, str] = field(default_factory=dict)


def subject_of(plan: Plan) -> Subject:
    variants = [variant.name for variant in plan.variants]
    settings = {key: choice.text for key, choice in plan.settings.items()}
    return Subject(plan.output, str(plan.version), plan.release, plan.sources, variants, settings)


def deliver(
    subject: Subject,
    request: Request,
    built: Built,
    local: Mapping[str, Path | None],
    linked: Mapping[str, Linked],
    results: Sequence[Mapping[str, str]],
    actions: Tally | None,
    checksum: str,
) -> list[Path]:
    """`local` is what the command line put in place of the pinned things."""
    files = {path.name: path for path in (*built.packages, *built.others)}
    # Each variant's wheel has the same name.
    files |= {f"{name}/{p.name}": p for name, paths in built.by_variant.items() for p in paths}
    manifest = {
        "format": 1,
        "pkggen": __version__,
        "output": subject.output,
        "version": subject.version,
        "release": subject.release,
        "variants": list(subject.variants),
        "settings": dict(subject.settings),
        "checksum": checksum,
        "local": {option: str(path) for option, path in local.items() if path},
        "remote_cache": request.remote_cache and redact(request.remote_cache),
        "remote_executor": request.remote_executor and redact(request.remote_executor),
        "actions": actions and vars(actions),
        "chroot": built.root and str(built.root),
        "installed": [path.name for path in request.chroot.packages] if request.chroot else [],
        "tools": dict(built.tools),
        "sources": [
            {"name": source.name, "url": source.url and source.key, **_known(source.pin)}
            for source in subject.sources
        ],
        "files": [{"name": name, **_known(file_pin(path))} for name, path in files.items()],
        "linked": msgspec.to_builtins(linked),
        "verify": results,
    }
    request.folder.mkdir(parents=True, exist_ok=True)
    place = manifest_path(request.folder, subject.output)
    with exclusive(request.folder):
        for name, path in files.items():
            (request.folder / name).parent.mkdir(exist_ok=True)
            if f"{name}.sig" not in files:  # That one is of the file that is being replaced.
                (request.folder / f"{name}.sig").unlink(missing_ok=True)
            copy_whole(path, request.folder / name)
        write_together({place: File(f"{json.dumps(manifest, indent=2)}\n".encode())})
    return [*(request.folder / name for name in files), place]


def _known(pin: Pin) -> dict[str, Any]:
    return {name: value for name, value in vars(pin).items() if value is not None}
