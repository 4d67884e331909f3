"""Putting a finished build's files in the user's folder, with a manifest."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from pkggen import __version__
from pkggen.build.request import Built, Request
from pkggen.build.verify.result import Result
from pkggen.files import File, copy_whole, exclusive, write_together
from pkggen.plan.output import Plan
from pkggen.plan.source import Pin
from pkggen.sources.checksums import file_pin
from pkggen.sources.network import redact


def manifest_path(folder: Path, output: str) -> Path:
    return folder / f"{output}.manifest.json"


def deliver(
    plan: Plan,
    request: Request,
    built: Built,
    local: Mapping[str, Path | None],
    results: Sequence[Result],
) -> list[Path]:
    """`local` is what the command line put in place of the pinned things."""
    files = {path.name: path for path in (*built.packages, *built.others)}
    # Each variant's wheel has the same name.
    files |= {f"{name}/{p.name}": p for name, paths in built.by_variant.items() for p in paths}
    manifest = {
        "format": 1,
        "pkggen": __version__,
        "output": plan.output,
        "version": str(plan.version),
        "release": plan.release,
        "variants": [variant.name for variant in plan.variants],
        "settings": {key: choice.text for key, choice in plan.settings.items()},
        "local": {option: str(path) for option, path in local.items() if path},
        "remote_cache": request.remote_cache and redact(request.remote_cache),
        "remote_executor": request.remote_executor and redact(request.remote_executor),
        "tools": dict(built.tools),
        "sources": [
            {"name": source.name, "url": source.url and source.key, **_known(source.pin)}
            for source in plan.sources
        ],
        "files": [{"name": name, **_known(file_pin(path))} for name, path in files.items()],
        "verify": [vars(result) for result in results],
    }
    request.folder.mkdir(parents=True, exist_ok=True)
    place = manifest_path(request.folder, plan.output)
    with exclusive(request.folder):
        for name, path in files.items():
            (request.folder / name).parent.mkdir(exist_ok=True)
            copy_whole(path, request.folder / name)
        write_together({place: File(f"{json.dumps(manifest, indent=2)}\n".encode())})
    return [*(request.folder / name for name in files), place]


class BuiltWith(msgspec.Struct, frozen=True):
    """What `verify` needs of a manifest, to resolve the same Plan again."""

    settings: dict[str, str] = msgspec.field(default_factory=dict)
    local: dict[str, str] = msgspec.field(default_factory=dict)


def built_with(folder: Path, output: str) -> BuiltWith:
    """From the manifest that lies beside some packages, if there is one."""
    try:
        return msgspec.json.decode(manifest_path(folder, output).read_bytes(), type=BuiltWith)
    except (OSError, msgspec.DecodeError):
        return BuiltWith()


def _known(pin: Pin) -> dict[str, Any]:
    return {name: value for name, value in vars(pin).items() if value is not None}
