"""Saying a command as it would be said from the top of its tree, whatever that is called."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pkggen.bash.calls import Call, joined
from pkggen.bash.shell import join
from pkggen.bash.values import SRCDIR, computed, is_known, spelled, with_bash
from pkggen.pkgbuild.trees import Tree, top_of
from pkggen.trace import arguments
from pkggen.trace.usage import Pipe

# To redirect there only silences a command, or sends its messages to the other stream.
_ONLY_SILENCE = ("/dev/null", "1", "2")


@dataclass(frozen=True)
class Mover:
    tree: Tree
    sources: Mapping[str, str]  # by a source's name: its absolute path where the command goes

    def word(self, word: str, old: str, new: str, *, is_file: bool = False) -> str:
        """A word that was used in the folder `old`, for use in `new`.

        `new` is a folder of the tree, or else an absolute path.
        """
        option, path = "", word
        if word.startswith("-"):
            name, equals, path = word.rpartition("=")
            option = name + equals
        if not path or path.startswith("-"):
            return word
        return option + self._path(path, old, new, is_file)

    def _path(self, path: str, old: str, new: str, is_file: bool) -> str:
        absolute = join(old, path)
        slash = "/" if path.endswith("/") else ""
        inside, top = self.tree.inside(absolute), top_of(absolute)
        if inside is not None and not new.startswith("/"):
            if self.tree.inside(old) == new and not path.startswith(("/", "..")):
                return path
            return posixpath.relpath(f"/{inside}", join("/", new)) + slash
        if absolute == f"{SRCDIR}/{top}" and top in self.sources:
            return self.sources[top]
        if top and old != new and (is_file or path.startswith("../")):
            return absolute + slash
        return path

    def text(self, pipe: Pipe) -> str:
        """One line of bash that does what the commands do."""
        folder, first = self._folder(pipe), pipe[0]
        is_read = bool(len(pipe) > 1 or first.depth)
        text = joined(self._call(call, folder, is_read) for call in pipe)
        if folder != ".":
            text = f"cd {spelled(folder)} && {text}"
        if first.may_fail:
            text += " || true"
        if first.depth:
            text = f"$({text})"
        if first.conditions:
            text = f"if {' && '.join(first.conditions)}; then {text}; fi"
        return self.rooted(text)

    def rooted(self, text: str) -> str:
        """For the tree's name inside $( ) and other words that hold more than a path."""
        if not self.tree.names:
            return text
        names = "|".join(map(re.escape, self.tree.names))
        return re.sub(rf"\$srcdir/(?:{names})(?![\w.+-])", "$PWD", text)

    def rooted_value(self, value: str) -> str:
        """The same for a variable's value."""
        inside = self.tree.inside(value)
        if inside is None:
            return with_bash(value, self.rooted)
        return computed("$PWD") if inside == "." else f"{computed('$PWD')}/{inside}"

    def _folder(self, pipe: Pipe) -> str:
        """Where the commands will run: a folder of the tree, or else an absolute path."""
        folder = pipe[0].folder
        inside = self.tree.inside(folder)
        if inside is not None:
            return inside
        if all(self._can_move(call) for call in pipe):
            return "."
        return folder if self.tree.names or folder != SRCDIR else "."

    def _can_move(self, call: Call) -> bool:
        """Only a core utility does the same from any folder, once its paths are adjusted."""
        names = arguments.files_named(call)
        if names is None or call.program in ("ls", "pwd"):
            return False
        if all(name.startswith("/") for name in names):
            return True
        return call.folder == SRCDIR and is_known(*(name[:1] for name in names))

    def _call(self, call: Call, folder: str, is_read: bool) -> Call:
        """`is_read` says whether something takes its output."""
        files = arguments.files_named(call) or ()
        is_moved = (self.tree.inside(call.folder) or call.folder) != folder

        def moved(word: str) -> str:
            if is_moved and word not in (*files, *call.written) and not word.startswith("/"):
                return word
            new = self.word(word, call.folder, folder, is_file=word in files)
            return new.removeprefix("./") if word in files and new != "./" else new

        program = moved(call.argv[0]) if "/" in call.argv[0] else call.argv[0]
        if edit := arguments.sed(call):
            scripts = [word for script in edit.scripts for word in ("-e", script)]
            words = [f"-i{edit.backup}", *edit.options, *scripts, *map(moved, edit.files)]
        else:
            words = [moved(word) for word in call.argv[1:]]
        redirections = []
        for operator, target in call.redirections:
            if "<<" in operator:
                redirections.append((operator, target))
            elif is_read or call.written or target not in _ONLY_SILENCE:
                redirections.append((operator, moved(target)))
        return replace(call, argv=(program, *words), redirections=tuple(redirections))
