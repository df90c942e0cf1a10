#!/usr/bin/env python3
"""Prints docs/libraries.md, which is made from shim/python/libraries.txt."""

import re
from pathlib import Path

TABLE = Path(__file__).resolve().parent.parent / "shim/python/libraries.txt"
HEAD = """# Python libraries

A [Python template](python.md) imports only these ahead, with whatever they import. This page is made from
[the table](../shim/python/libraries.txt), which also says what each import may do, and why that is safe.

- **Starts a template:** the first script that imports it does. The others join a template that exists, or start
  one once their script has used a card.
- **Follow-ons** are heavy modules that the library imports later by itself.
- **Renewed** are the modules whose import takes something that belongs to one process, such as a seed. Each run
  takes its own.

| Library | Packages | Starts a template | Follow-ons | Renewed |
|---|---|---|---|---|
"""


def code(words: list[str]) -> str:
    return ", ".join(f"`{word}`" for word in dict.fromkeys(words))


def main() -> None:
    listed, left = HEAD, "\n## Left to each run\n\nA script that uses one still gets its other libraries ahead.\n\n"
    for packages, row in re.findall(r"(?ms)^\[(.*?)\]$(.*?)(?=^\[|\Z)", TABLE.read_text()):
        values = dict(re.findall(r"(?m)^([\w-]+): (.*)", row))
        renewed = re.findall(r"(?m)^excuse: (\S+) \S+ ->", row)
        if "left" in values:
            left += f"- {values['title']}: {values['left'].removeprefix('yes: ')}.\n"
        else:
            cells = (values["title"], code(packages.split()), values.get("card", ""),
                     code(values.get("follow-on", "").split()), code(renewed))
            listed += f"| {' | '.join(cells)} |\n"
    print(listed + left, end="")


if __name__ == "__main__":
    main()
