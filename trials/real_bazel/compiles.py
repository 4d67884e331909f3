"""Count the compiles of several trees, and those that are left when the trees share a cache.

Usage: python compiles.py TREE.json..., each the output of `bazel aquery --output=jsonproto`.

It fails unless at most half are left, every tool is portable, and all that ships has the flags
of its variant.
"""

import hashlib
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PLAIN = ("-march=x86-64",)
OPTIMISED = ("-march=haswell", "-mavx")


@dataclass(frozen=True)
class Compile:
    key: bytes  # of the command and its environment, as the cache sees them
    output: str
    is_tool: bool
    cpu_flags: tuple[str, ...]


@dataclass(frozen=True)
class Tree:
    name: str
    compiles: set[Compile]
    # What the links of the shipped configuration take from that of the tools.
    linked_tools: set[str]

    @property
    def cpu_flags(self) -> tuple[str, ...]:
        return OPTIMISED if "-opt-" in self.name else PLAIN


def read_tree(path: Path) -> Tree:
    graph = json.loads(path.read_text())
    for_tools = [each for each in graph["configuration"] if each.get("isTool")]
    tool_ids = {each["id"] for each in for_tools}
    tool_folders = [f"bazel-out/{each['mnemonic']}/" for each in for_tools]
    compiles, linked_tools = set(), set()
    for action in graph["actions"]:
        is_tool = action["configurationId"] in tool_ids
        if action["mnemonic"] == "CppCompile":
            compiles.add(compile_of(action, is_tool))
        elif action["mnemonic"] == "CppLink" and not is_tool:
            for folder in tool_folders:
                linked_tools.update(word for word in action["arguments"] if folder in word)
    return Tree(path.stem, compiles, linked_tools)


def compile_of(action: dict[str, Any], is_tool: bool) -> Compile:
    words = action["arguments"]
    seen = repr((words, action.get("environmentVariables")))
    return Compile(
        key=hashlib.sha256(seen.encode()).digest(),
        output=words[words.index("-o") + 1],
        is_tool=is_tool,
        cpu_flags=tuple(word for word in words if word.startswith(("-march=", "-mavx"))),
    )


def faults_of(tree: Tree) -> Iterator[str]:
    for each in tree.compiles:
        if each.is_tool and each.cpu_flags:
            yield f"the tool's {each.output} is compiled with {' '.join(each.cpu_flags)}"
        if not (each.is_tool or set(tree.cpu_flags) <= set(each.cpu_flags)):
            yield f"{each.output} is compiled without {' '.join(tree.cpu_flags)}"
    for word in tree.linked_tools:
        yield f"{word} is compiled for a tool, and linked into what ships"


def main(paths: list[Path]) -> None:
    trees = [read_tree(path) for path in paths]
    cached: set[Compile] = set()
    print("| tree | compiles | for the build's own tools | not in the cache |")
    print("| --- | --- | --- | --- |")
    for tree in trees:
        tools = sum(each.is_tool for each in tree.compiles)
        print(f"| {tree.name} | {len(tree.compiles):,} | {tools:,} |", end=" ")
        print(f"{len(tree.compiles - cached):,} |")
        cached |= tree.compiles
    total = sum(len(tree.compiles) for tree in trees)
    print(f"{len(cached):,} distinct compiles of {total:,}: {len(cached) / total:.1%}")

    for tree in trees:
        if faults := sorted(faults_of(tree)):
            sys.exit(f"error: {tree.name}: {faults[0]} (faults in all: {len(faults):,})")
    if 2 * len(cached) > total:
        sys.exit("error: more than half of the compiles are left")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: python compiles.py TREE.json...")
    main([Path(name) for name in sys.argv[1:]])
