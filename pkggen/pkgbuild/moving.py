"""Saying a command as it would be said from the top of its tree, whatever that is called."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from pkggen.bash.calls import Call, joined
from pkggen.bash.shell import join
from pkggen.bash.values import SRCDIR, computed, spelled, with_bash
from pkggen.pkgbuild import usage
from pkggen.pkgbuild.trees import Tree, top_of
from pkggen.pkgbuild.usage import Pipe


@dataclass(frozen=True)
class Mover:
    tree: Tree
    sources: Mapping[str, str]  # by a source's name: its absolute path where the command goes

    def folder(self, pipe: Pipe) -> str:
        """Where the commands will run: in the tree, or else an absolute path."""
        folder = pipe[0].folder
        if (inside := self.tree.inside(folder)) is not None:
            return inside
        words = (word for call in pipe for word in call.words)
        if folder == SRCDIR and any(self.tree.inside(join(folder, w)) for w in words if w):
            return "."
        return folder

    def word(self, word: str, old: str, new: str, *, is_file: bool = False) -> str:
        """A word that was used in the folder `old`, for use in `new`, as `folder` gives it."""
        option, equals, path = word.rpartition("=") if word.startswith("-") else ("", "", word)
        if not path or path.startswith("-"):
            return word
        absolute, ending = join(old, path), "/" if path.endswith("/") else ""
        inside = self.tree.inside(absolute)
        if inside is not None and not new.startswith("/"):
            stays = self.tree.inside(old) == new and not path.startswith(("/", ".."))
            moved = path if stays else posixpath.relpath(f"/{inside}", join("/", new)) + ending
        elif absolute == f"{SRCDIR}/{top_of(absolute)}" and top_of(absolute) in self.sources:
            moved = self.sources[top_of(absolute)]
        elif top_of(absolute) and old != new and (is_file or path.startswith("../")):
            moved = absolute + ending
        else:
            return word
        return option + equals + moved

    def text(self, pipe: Pipe) -> str:
        """One line of bash that does what the commands do."""
        folder = self.folder(pipe)
        text = joined(self._call(call, folder) for call in pipe)
        if folder not in (".", SRCDIR):
            text = f"cd {spelled(folder)} && {text}"
        if pipe[0].may_fail:
            text += " || true"
        if pipe[0].conditions:
            text = f"if {' && '.join(pipe[0].conditions)}; then {text}; fi"
        return self.rooted(text)

    def rooted(self, text: str) -> str:
        """For the tree's name inside $( ) and other words that hold more than a path."""
        names = "|".join(map(re.escape, self.tree.names))
        return re.sub(rf"\$srcdir/(?:{names})(?![\w.+-])", "$PWD", text) if names else text

    def rooted_value(self, value: str) -> str:
        """The same for a variable's value."""
        if (inside := self.tree.inside(value)) is not None:
            return computed("$PWD") if inside == "." else f"{computed('$PWD')}/{inside}"
        return with_bash(value, self.rooted)

    def _call(self, call: Call, folder: str) -> Call:
        files = usage.files_named(call) or ()

        def moved(word: str) -> str:
            word = self.word(word, call.folder, folder, is_file=word in files)
            return word.removeprefix("./") if word in files and word != "./" else word

        argv = [moved(call.argv[0]) if "/" in call.argv[0] else call.argv[0]]
        if edit := usage.sed(call):
            scripts = (word for script in edit.scripts for word in ("-e", script))
            argv += ["-i", *edit.options, *scripts, *map(moved, edit.files)]
        else:
            argv += map(moved, call.argv[1:])
        redirections = tuple(
            (operator, target if "<<" in operator else moved(target))
            for operator, target in call.redirections
            if target != "/dev/null" and "&" not in operator
        )
        return replace(call, argv=tuple(argv), redirections=redirections)
