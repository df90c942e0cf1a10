"""Keeps a template's modules out of sight, and gives them to a run as it asks for them.

To hide a part, its modules leave sys.modules, and all that its import wrote elsewhere is undone. To
reveal it, its inputs are checked against the run's, and then all of that is done again. A part whose
inputs differ is dropped, with every part that needs it, and the run imports those itself.
"""

import sys
from os import fsdecode

from . import filters, host, variables
from .places import DICT, LIST, NAMESPACE, Absent, Places, is_same, link_subclass
from .search import Search
from .table import TRANSPARENT, UNREAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from .parts import Part, Segment
    from .places import Place

INPUT, EFFECT, STALE = 2, 3, 4  # enum setback
# The import system's own functions. Every import depends on them, although its code does not name them.
MACHINERY = {"__import__", "__build_class__", "__path__", "path_hooks", "exec_module", "source_to_code", "get_code",
             "_load_unlocked", "_find_and_load_unlocked", "_find_spec", "find_spec"}
IMPORTERS = ("builtins", "sys", "importlib", "_frozen_importlib", "_frozen_importlib_external")
HAS_QUALNAMES = sys.version_info >= (3, 11)  # so a part's names include the classes whose methods have run


class Obstacle(Exception):
    def __init__(self, part: Part, why: str, setback: int = INPUT, is_native: bool = False) -> None:
        self.part, self.why, self.setback = part, why, setback
        self.is_native = is_native  # native code has read it, so a second import would change nothing


def rebased(now: list[Any], before: list[Any], after: list[Any]) -> list[Any]:
    """Returns `now` with the change from `before` to `after`, which has added or moved items at its two ends."""
    if len(now) == len(before) and all(one is other for one, other in zip(now, before)):
        return after[:]
    order = {id(item): index for index, item in enumerate(before)}
    end = len(after)
    while end and id(after[end - 1]) not in order:
        end -= 1
    start = end
    while start and order.get(id(after[start - 1]), len(before)) < (
            order[id(after[start])] if start < end else len(before)):
        start -= 1
    kept = {id(item) for item in after[start:end]}
    middle = [item for item in now if id(item) in kept or id(item) not in order]
    return after[:start] + middle + after[end:]


def names_of_edit(place: Place, key: object, old: object, new: object) -> tuple[str, set[str]] | None:
    """Says how to recognise an import that may depend on this change of the script's. Its code mentions the first name
    that is returned, and one of those in the set unless that is empty. Returns None if no import can depend on it."""
    if place.kind != NAMESPACE:
        if place.kind == LIST or old is not Absent:
            return place.name, set()
        # A new key matters only to code that asks for it. Most dicts that get new keys are caches.
        return (key, {place.name}) if type(key) is str else None
    if type(key) is not str or f"{place.package}.{key}" in UNREAD or type(old).__name__ == "lazy_import":
        return None
    if issubclass(type(place.holder), type(sys)):  # which code may hold under any name
        return None if old is Absent and issubclass(type(new), type(sys)) else (key, set())
    is_class = issubclass(type(place.holder), type)
    if is_class and key.startswith("__"):
        return place.name, set()
    kinds = type.mro(place.holder if is_class else type(place.holder))  # type: ignore[arg-type]
    return key, {place.name, *(kind.__name__ for kind in kinds[:1 if is_class else -1])} if HAS_QUALNAMES else set()


class Shelf:
    def __init__(self) -> None:
        self.places = Places()
        self.search = Search()
        self.parts: list[Part] = []
        self.part_of: dict[str, Part] = {}  # by the name of each of its modules
        # The modules of the interpreter's start. __main__ is left out: a reference would keep it alive at exit.
        self.older: dict[str, Any] = {name: None if name == "__main__" else each for name, each in sys.modules.items()}
        self.kept: dict[str, Any] = {}  # the extension modules of dropped parts, which cannot be loaded twice
        self.segment_count = 0
        self.patchers: dict[int, Segment] = {}
        self.lazy_submodules: list[tuple[Part, str, str, str]] = []  # each with its package, holder and name
        self.patches_in_force = 0  # as Part.patches_seen
        self.undo: list[tuple[Callable[..., object], tuple[object, ...]]] = []

    def hidden(self, name: str) -> Part | None:
        part = self.part_of.get(name)
        return part if part and not part.is_visible and not part.why_dropped else None

    def hide(self) -> None:
        self.roll_back(0)
        for part in self.parts:
            for name in part.modules if part.is_visible else ():
                sys.modules.pop(name, None)
            for base, subclass in part.subclasses if part.is_visible else ():
                link_subclass(base, subclass, False)
            part.is_visible = False
        self.patches_in_force = 0
        self.places.take_writes(True)

    def roll_back(self, mark: int) -> None:
        while len(self.undo) > mark:
            function, arguments = self.undo.pop()
            function(*arguments)

    @staticmethod
    def fill_list(place: Place, live: list[object], copy: list[object]) -> None:
        list.__setitem__(place.live, slice(None), live)
        place.copy = copy

    def reveal(self, part: Part) -> tuple[set[Part], list[Callable[[], object]]]:
        """Returns the parts that have become visible, and what is left for a run to do. Or raises Obstacle."""
        parts = part.closure(lambda other: not other.is_visible)
        segments = sorted((segment for each in parts for segment in each.segments), key=lambda each: each.number)
        self.check_sources(parts)
        self.check_edits(parts)
        patches = self.check_order(parts, segments)
        mark = len(self.undo)
        actions: list[Callable[[], object]] = []
        try:
            for segment in segments:
                self.replay(segment, actions)
        except BaseException:
            self.roll_back(mark)
            raise
        finally:
            self.places.pass_over_own_writes()
        for each in (each for each in self.parts if each in parts):
            sys.modules.update(each.modules)
            for base, subclass in each.subclasses:
                link_subclass(base, subclass, True)
            each.is_visible = True
        self.patches_in_force |= patches
        return parts, actions

    def check_sources(self, parts: set[Part]) -> None:
        modules = sys.modules
        for part in parts:
            if part.why_dropped:
                raise Obstacle(part, part.why_dropped)
            if not modules.keys().isdisjoint(part.modules) or not modules.keys().isdisjoint(
                    name for name in part.sought if name not in self.part_of and name not in self.older):
                raise Obstacle(part, f"sys.modules has an entry of the script's for {part.name}")
            for name, was_there in part.tested.items():
                if (name in modules or (was_there and self.part_of.get(name) in parts)) != was_there:
                    raise Obstacle(part, f"it looks for {name} in sys.modules")
            for name in part.imported:
                owner = self.part_of.get(name)
                if owner not in parts and modules.get(name) is not (owner.modules if owner else self.older).get(name):
                    raise Obstacle(part, f"the script has changed sys.modules[{name!r}]")
        if found := self.search.stale(parts):
            raise Obstacle(*found, STALE)
        if host.changed_file(b"".join([part.files for part in parts])):
            for part in parts:
                if path := host.changed_file(part.files):
                    raise Obstacle(part, fsdecode(path), STALE if path.startswith(b"/") else INPUT, b".so" in path)
        if found := self.search.elsewhere(parts):
            raise Obstacle(*found)

    def is_by_library(self, place: Place, key: object, old: object, new: object) -> bool:
        """Whether a library has made one of its transparent replacements, or a lazy package, such as
        transformers, has only taken this name from one of its own modules."""
        if type(key) is str and f"{place.name}.{key}" in TRANSPARENT:
            return getattr(new, "__globals__", {}).get("__name__") in self.part_of
        homes = self.places.modules_of.get(place.package, ()) if old is Absent and place.is_lazy() else ()
        return any(home.copy.get(key, Absent) is new for home in reversed(homes))

    def check_edits(self, parts: set[Part]) -> None:
        """Raises Obstacle if the script has changed an attribute whose name a part's code mentions. In stock that
        import would have seen the new value."""
        edits: dict[str, list[tuple[Place, object, set[str]]]] = {}
        for place, key, old, new in self.places.edits():
            if (found := names_of_edit(place, key, old, new)) and not self.is_by_library(place, key, old, new):
                edits.setdefault(found[0], []).append((place, key, found[1]))
        names = set(edits)
        for part in parts if edits else ():
            for name in names & part.names | names & MACHINERY:
                for place, key, holders in edits[name]:
                    is_named = name in part.names and (not holders or not holders.isdisjoint(part.names))
                    is_machinery = name in MACHINERY and (place.package in IMPORTERS or name == "__path__")
                    if (is_machinery and place.package in IMPORTERS) or (
                            (is_named or is_machinery) and place.package in part.packages()):
                        what = f"{place.name}.{key}" if place.kind == NAMESPACE else place.name
                        raise Obstacle(part, f"the run has changed {what} in {place.package}")

    def check_order(self, parts: set[Part], segments: list[Segment]) -> int:
        """Raises Obstacle if a part uses something that another library patches, and the run imports the two in
        another order than the template did. Returns the patches that these segments bring, as in Part.patches_seen."""
        coming = sum(1 << segment.number for segment in segments if segment.patches)
        for part in parts:
            differing = (self.patches_in_force | (coming & part.patches_seen)) ^ part.patches_seen
            while differing and not part.is_standard:
                other = self.patchers[differing.bit_length() - 1]
                differing ^= 1 << other.number
                for package, holder, name in other.patches:
                    if f"{holder}.{name}" not in TRANSPARENT and part.may_use(package, holder, name):
                        raise Obstacle(part, f"the run imports {other.part.name}, which sets {holder}.{name}, "
                                             "in another order")
        return coming

    def replay(self, segment: Segment, actions: list[Callable[[], object]]) -> None:
        part, undo = segment.part, self.undo
        table = variables.python_table()
        for name, value in segment.variables.items():
            if dict.get(table, name) != value:
                raise Obstacle(part, f"${fsdecode(name)} differs")
        for name, value in segment.native_variables.items():
            if host.getenv(name) != value:
                raise Obstacle(part, f"${fsdecode(name)} differs", INPUT, True)
        for warned in segment.warned:
            if (action := filters.action_for(warned)) != "ignore":
                if action == "error" or warned[5] is None:
                    raise Obstacle(part, f"it issues a {warned[1].__name__}")
                actions.append(filters.issuer(warned))
        for place, key, old, new in segment.writes:
            if place.kind == LIST:
                undo.append((self.fill_list, (place, list.copy(place.live), place.copy)))
                self.fill_list(place, rebased(list.copy(place.live), old, new), rebased(place.copy, old, new))
                continue
            now = place.get(key)
            if now is not old and not is_same(now, old) and not is_same(now, new):
                what = f"{place.name}[{key!r:.60}]" if place.kind == DICT else f"{place.name}.{key}"
                raise Obstacle(part, f"it sets {what}, which has changed")
            undo.append((place.put, (key, now)))
            place.put(key, new)
        for about, question, answer in segment.probes:
            try:
                is_equal = question() == answer
            except Exception:
                is_equal = False
            if not is_equal:
                raise Obstacle(part, f"{about} differs")
        for name, values in segment.variables_set.items():
            undo.append((variables.put, (name, *variables.get(name))))
            variables.put(name, *values)
        if segment.filters:
            now_filters = filters.current()[:]
            added = [each for each in segment.filters[1] if each not in segment.filters[0]]
            undo.append((filters.replace, (now_filters,)))
            filters.replace(rebased([each for each in now_filters if each not in added], *segment.filters))
        actions += segment.actions

    def doomed_with(self, part: Part) -> set[Part]:
        """The part, and the hidden ones that need it."""
        users: dict[Part, list[Part]] = {}
        for user in self.parts:
            for needed in user.needs if not user.is_visible and not user.why_dropped else ():
                users.setdefault(needed, []).append(user)
        found, work = {part}, [part]
        while work:
            fresh = set(users.get(work.pop(), ())) - found
            found |= fresh
            work += fresh
        return found

    def drop(self, parts: Iterable[Part], why: str) -> None:
        for part in (part for part in parts if not part.why_dropped):
            part.why_dropped = why
            for _, remove in part.operators:
                remove()
            self.kept.update({name: part.modules[name] for name in part.natives if not part.is_standard})

    def forget(self) -> None:
        """Drops all of our references at exit, so that the libraries' objects can be collected."""
        self.places.forget()
        self.parts, self.part_of, self.older, self.kept, self.patchers, self.undo = [], {}, {}, {}, {}, []
        self.lazy_submodules, self.search.finders = [], []
