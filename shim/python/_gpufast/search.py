"""Whether a run's sys.path and sys.meta_path would find what the template's have found."""

import sys
from os import getcwd, listdir, stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from importlib.machinery import ModuleSpec
    from typing import Any

    from .parts import Part

PathFinder = sys.modules["_frozen_importlib_external"].PathFinder
NOT_A_DIRECTORY = frozenset(["/"])


def place_of(spec: ModuleSpec | None) -> object:
    return spec and (spec.origin, list(spec.submodule_search_locations or ()))


def distribution_words(folder: str, entry: str) -> set[str]:
    """The words by which code may ask importlib.metadata about a distribution: its name, and the groups of its
    entry points."""
    name = entry.partition("-")[0]
    words = {spelling.replace("_", dash) for spelling in (name, name.lower()) for dash in "_-."}
    try:
        with open(f"{folder}/{entry}/entry_points.txt", "rb") as file:
            words.update(line.strip(b"[] \r\n").decode() for line in file if line.startswith(b"["))
    except (OSError, ValueError):
        pass
    return words - {"console_scripts", "gui_scripts"}


class Search:
    def __init__(self) -> None:
        self.path = sys.path[:]  # without the script's directory
        self.finders = sys.meta_path[:]
        self.listings: dict[str, tuple[object, frozenset[str]]] = {}
        self.before = {entry: self.listing(entry) for entry in self.path}
        self.words: dict[tuple[str, str], set[str]] = {}

    def listing(self, entry: str) -> frozenset[str]:
        try:
            folder = entry or getcwd()
            status = stat(folder)
            version = status.st_ino, status.st_ctime_ns
            if self.listings.get(folder, (None,))[0] != version:
                self.listings[folder] = version, frozenset(listdir(folder))
            return self.listings[folder][1]
        except NotADirectoryError:  # an archive, which may hold anything
            return NOT_A_DIRECTORY
        except (OSError, TypeError, ValueError):
            return frozenset()

    def accept_what_imports_added(self) -> None:
        """Notes the entries and finders that the imports have added. A template calls it before it hides them."""
        self.finders += [finder for finder in sys.meta_path if not any(finder is known for known in self.finders)]
        self.before.update({entry: self.listing(entry) for entry in sys.path if entry not in self.before})

    def changes(self) -> Iterable[tuple[str, str]]:
        """Yields the entries that have come to the template's directories, or gone."""
        for folder, before in self.before.items():
            if (now := self.listing(folder)) is not before:
                yield from ((folder, entry) for entry in now ^ before)

    def concerns(self, folder: str, entry: str, parts: Iterable[Part]) -> Part | None:
        if not entry.endswith("-info"):
            is_module = "." not in entry or entry.endswith((".py", ".pyc", ".so"))
            return next((part for part in parts if is_module and entry.partition(".")[0] in part.sought), None)
        if (folder, entry) not in self.words:
            self.words[folder, entry] = distribution_words(folder, entry)
        return next((part for part in parts if not part.is_standard and "find_distributions" in part.names
                     and not self.words[folder, entry].isdisjoint(part.names)), None)

    def stale(self, parts: set[Part]) -> tuple[Part, str] | None:
        """A part that would find something else since a package has been installed or removed, and the entry."""
        for folder, entry in self.changes():
            if part := self.concerns(folder, entry, parts):
                return part, f"{folder}/{entry}"
        return None

    def elsewhere(self, parts: set[Part]) -> tuple[Part, str] | None:
        """A part that would find something else on the run's own sys.path or sys.meta_path, and why."""
        known = [entry for entry in sys.path if entry in self.path]
        added = [(entry, self.listing(entry)) for entry in sys.path if entry not in self.before]
        doubts_all = list(dict.fromkeys(known)) != list(dict.fromkeys(self.path)) or any(
            listing is NOT_A_DIRECTORY for _, listing in added)
        doubted = {entry.partition(".")[0] for _, listing in added for entry in listing}
        for folder, entry in ((folder, entry) for folder, listing in added for entry in listing if "-info" in entry):
            if part := self.concerns(folder, entry, parts):
                return part, f"sys.path has {folder}/{entry}"
        usual = self.path + [entry for entry in sys.path if entry in self.before and entry not in self.path]
        for part in parts:
            for name in part.sought if doubts_all else part.sought & doubted:
                if "." not in name and name not in sys.builtin_module_names and (
                        place_of(PathFinder.find_spec(name)) != place_of(PathFinder.find_spec(name, usual))):
                    return part, f"sys.path finds another {name}"
        return self.other_finder(parts)

    def other_finder(self, parts: set[Part]) -> tuple[Part, str] | None:
        strangers = [finder for finder in sys.meta_path if not any(finder is known for known in self.finders)]
        if not any(finder is PathFinder for finder in sys.meta_path):
            return next(iter(parts)), "sys.meta_path lacks PathFinder"
        modules = {name: module for part in parts for name, module in part.modules.items()} if strangers else {}
        for part in parts if strangers else ():
            for name in part.sought:
                parent = name.rpartition(".")[0]
                holder = modules.get(parent) or sys.modules.get(parent)
                path = getattr(holder, "__dict__", {}).get("__path__") if parent else None
                if parent and path is None:
                    continue
                for finder in strangers:
                    if self.would_load(finder, name, path):
                        return part, f"{getattr(finder, '__name__', type(finder).__name__)} would load {name}"
        return None

    @staticmethod
    def would_load(finder: Any, name: str, path: list[str] | None) -> bool:
        comes_late = next(each for each in sys.meta_path if each is PathFinder or each is finder) is PathFinder
        try:
            finds = not hasattr(finder, "find_spec") or finder.find_spec(name, path, None)
            return bool(finds) and not (comes_late and PathFinder.find_spec(name, path))
        except KeyError:  # the path of a namespace package needs its parent in sys.modules
            return True
