"""The endings of files' names."""

import re

_COMMON = r"\.(?:tar(?:\.(?:gz|xz|bz2|zst))?|tgz|zip)"
ANY_ARCHIVE = rf"(?:{_COMMON}|\.(?:tar\.(?:lz|lzma|lz4|Z)|txz|tbz2?|tzst|tlz|7z|cpio))"
SIGNATURE_ENDINGS = (".sig", ".sign", ".asc")
COMPRESSORS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}


def archive_ending(name: str) -> str:
    """Like ".tar.gz"; empty if the name is no archive's."""
    match = re.search(f"{ANY_ARCHIVE}$", name)
    return match[0] if match else ""


def is_named_like_archive(name: str) -> bool:
    """Whether an extra source is unpacked unless its `kind` says otherwise.

    A rarer ending does not count, since recipes rely on getting such a file as it is.
    """
    return bool(re.search(f"{_COMMON}$", name))
