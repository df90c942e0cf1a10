"""Reads libraries.txt, whose head explains its columns."""

from . import host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def entries() -> Iterator[tuple[list[str], str, list[str]]]:
    """Yields each line's row, its key, and the words before its reason."""
    row: list[str] = []
    for line in host.source("libraries").decode().splitlines():
        if line.startswith("["):
            row = line.strip("[]").split()
        elif line[:1].isalpha():
            key, _, rest = line.partition(":")
            yield row, key, rest.partition(":")[0].split()


ENTRIES = list(entries())


def column(wanted: str) -> set[str]:
    return {word for _, key, words in ENTRIES if key == wanted for word in words}


def rows_with(wanted: str) -> set[str]:
    return {package for row, key, _ in ENTRIES if key == wanted for package in row}


FOLLOW_ONS = column("follow-on")
FOR_CARDS = rows_with("card")
REPEATABLE = rows_with("repeatable")
REPEATABLE_BELOW = rows_with("repeatable-below")
SELF_CONTAINED = column("self-contained")
STATELESS = column("stateless") | SELF_CONTAINED
PLAIN = column("plain")
IDLE = column("idle")
UNREAD = column("unread")
SET_BY_KERNELS = column("kernel")
SHARED_BY_NATIVES = tuple(column("stays"))
ASKERS = column("asks")
CACHES = column("cache")
TRANSPARENT = column("transparent")
SCANNERS = {words[0]: tuple(word.encode() for word in words[1:]) for _, key, words in ENTRIES if key == "scans"}

EXCUSES: dict[str, dict[str, str]] = {}
for _, key, words in ENTRIES:
    if key == "excuse":
        EXCUSES.setdefault(words[0], {})[words[1]] = words[3] if words[2:3] == ["->"] else ""


def covers(names: set[str], module: str) -> bool:
    """Whether the module, or a package above it, is one of these."""
    while module and module not in names:
        module = module.rpartition(".")[0]
    return bool(module)


def excuses_of(module: str) -> dict[str, tuple[str, str]]:
    """For each act that the module may do: the excuse's name for it, and a function of renewals.py or ""."""
    words = module.split(".")
    names = [*(".".join(words[:count]) + ".*" for count in range(1, len(words) + 1)), module]
    return {act: (name, renewal) for name in names for act, renewal in EXCUSES.get(name, {}).items()}
