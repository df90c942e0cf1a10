#!/usr/bin/env python3
"""Fails if an include points up the layers, modules form a cycle, or a folder is too full."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# From the top down. A folder may include from its own list's later folders, and from COMMON.
SHIM = "interpose/arch interpose lifecycle python standby/proxy standby exit start copies memory".split()
SHIM += "kernels learn wait track guard core core/state core/loaded".split()
CLI = "commands report tune bench bench/measure batch probe util".split()
COMMON = [f"common/{name}" for name in "policy/standby policy profile batch settings system elf".split()] + ["common"]
STACKS = [
    [f"shim/{name}" for name in SHIM] + COMMON,
    [f"cli/{name}" for name in CLI] + ["helper"] + COMMON,
]
MOST_FILES = 14
SUFFIXES = {".c", ".h", ".S", ".inc"}


def may_include(folder: str, other: str) -> bool:
    return any(folder in stack and other in stack[stack.index(folder):] for stack in STACKS)


def faults() -> Iterator[str]:
    tops = {folder.split("/")[0] for stack in STACKS for folder in stack}
    files = [path for top in tops for path in Path(top).rglob("*") if path.suffix in SUFFIXES]
    tests = [path for path in Path("tests").rglob("*") if path.suffix in SUFFIXES]
    for folder, count in Counter(path.parent for path in files + tests).items():
        if count > MOST_FILES:
            yield f"{folder} has {count} source files, and may have {MOST_FILES}"
    modules: TopologicalSorter[Path] = TopologicalSorter()
    for path in files:
        for header in map(Path, re.findall(r'#include "(.*/.*)"', path.read_text())):
            if not may_include(str(path.parent), str(header.parent)):
                yield f"{path} includes {header}, which is not in a layer below it"
            if header.with_suffix("") != path.with_suffix(""):
                modules.add(path.with_suffix(""), header.with_suffix(""))
    try:
        modules.prepare()
    except CycleError as error:
        yield "an include cycle: " + " <- ".join(map(str, error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
