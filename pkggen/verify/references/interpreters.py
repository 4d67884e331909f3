"""The program that the first line of a script names, and the one that a launcher starts."""

import re
import stat
from collections.abc import Iterator
from posixpath import dirname

from pkggen.verify.layout import Layout
from pkggen.verify.references.reference import PROGRAM_FOLDERS, Reference, to_a_program
from pkggen.verify.root import Root

_LINE = 256  # The kernel reads no more of it.
# Examples, and modules that only happen to be executable.
_IS_NOT_RUN = re.compile(r"/(doc|examples?|tests?)/|/(python|perl|ruby)[\d.]*/|/node_modules/")
_STARTED = re.compile(r"""(?m)^exec +["']?(/[\w./+-]+)["']?(?: |$)""")


def read(root: Root, layout: Layout) -> Iterator[Reference]:
    folders = (*PROGRAM_FOLDERS, "/bin", "/sbin", f"{layout.prefix}/bin")
    linked = {root.resolve(path) for path in root.links if dirname(path) in folders}
    for path, start in root.starts.items():
        if not (start.startswith(b"#!") and root.entries[path].mode & stat.S_IXUSR):
            continue
        is_a_command = dirname(path) in folders or path in linked
        if _IS_NOT_RUN.search(path) and not is_a_command:
            continue
        line = root.head(path, _LINE)[2:].partition(b"\n")[0].decode(errors="replace")
        # A carriage return is a part of the name.
        words = re.findall(r"[^ \t]+", line)
        if words and words[0] in ("/usr/bin/env", "/bin/env"):
            words = [word for word in words[1:] if "=" not in word and not word.startswith("-")]
        if words:
            yield to_a_program(path, "is run by", words[0], is_vital=is_a_command)
        if is_a_command and words and words[0].endswith("sh"):
            for program in _STARTED.findall(root.text(path)):
                yield to_a_program(path, "starts", program, is_vital=False)
