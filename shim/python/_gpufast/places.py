"""Follows the dicts, lists and sets that can be reached from the loaded modules.

A *place* is one of them, with a copy of what it should hold. In a template the difference between
the two shows what an import has written to older objects, so that this can be undone and done
again. In a run it shows what the script has changed.
"""

import sys
from _operator import is_
from _weakref import ref
from itertools import islice

from . import host
from .table import CACHES, UNREAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    Write = tuple["Place", Any, Any, Any]  # a key, its old value and its new one

NAMESPACE, DICT, LIST, SET = range(4)
MODULE, CLASS, INSTANCE, TUPLE, FUNCTION, METHOD, OTHER = range(4, 11)
HEAP_TYPE = 1 << 9
STREAM_NAMES = ("stdin", "stdout", "stderr")
PLAIN_VALUES = (str, bytes, int, float, bool)


class Absent:
    """The value of a key that is not there."""


def is_same(one: object, other: object) -> bool:
    return one is other or (type(one) is type(other) and type(one) in PLAIN_VALUES and one == other)


def of_class(kind: Any, name: str) -> Any:
    """An attribute such as __name__, past the class's own metaclass."""
    return vars(type)[name].__get__(kind)


def mro_names(kind: type) -> set[str]:
    return {f"{vars(base).get('__module__', '')}.{base.__name__}" for base in type.mro(kind)}


def is_cache(write: Write) -> bool:
    place, key, old, new = write
    if place.kind != NAMESPACE or type(key) is not str:
        return False
    # CPython gives a class empty annotations when they are first read. That is no change by the script.
    is_empty = old is Absent and (new is None or (type(new) is dict and not new))
    return key in CACHES or f"{place.package}.{key}" in CACHES or (is_empty and key.startswith("__annotat"))


def link_subclass(base: type, subclass: type, is_linked: bool) -> None:
    """Decides whether `base.__subclasses__()` has it. Libraries and scripts find their plug-ins that way."""
    links = host.subclasses_of(base, of_class(base, "__mro__"))
    if links is None:
        return
    if is_linked:
        links[id(subclass)] = ref(subclass)
        host.class_changed(subclass)  # clears its method cache, which has missed changes to its base
    else:
        links.pop(id(subclass), None)


class Place:
    __slots__ = ("live", "copy", "kind", "name", "package", "holder", "is_read")

    def __init__(self, live: Any, kind: int, name: str, package: str, holder: object, is_read: bool) -> None:
        self.live = live
        self.kind = kind
        self.name = name  # of the attribute through which it was first reached, or of its module or class
        self.package = package
        self.holder = holder  # the module, class or instance whose namespace it is
        self.is_read = is_read  # False if no import depends on what a script changes here
        self.copy: Any = None
        self.settle()

    def settle(self) -> None:
        if self.kind == LIST:
            self.copy = list.copy(self.live)
        else:
            self.copy = self.live.copy() if type(self.live) in (dict, set) else dict(dict.items(self.live))

    def changes(self) -> list[Write]:
        """A list's only key is None, and its values are whole lists."""
        live, copy = self.live, self.copy
        if self.kind == LIST:
            items = list.copy(live)
            return [] if len(items) == len(copy) and all(map(is_, items, copy)) else [(self, None, copy, items)]
        if self.kind == SET:
            return [*((self, item, Absent, True) for item in live - copy),
                    *((self, item, True, Absent) for item in copy - live)]
        if (dict.__len__(live) >= len(copy) and all(map(is_, dict.values(live), copy.values()))
                and all(map(is_, dict.keys(live), copy))):
            return [(self, key, Absent, new) for key, new in list(islice(dict.items(live), len(copy), None))]
        now = dict(dict.items(live))
        return [*((self, key, copy.get(key, Absent), new) for key, new in now.items()
                  if not is_same(copy.get(key, Absent), new)),
                *((self, key, old, Absent) for key, old in copy.items() if key not in now)]

    def is_lazy(self) -> bool:
        """Whether it is a module that imports its attributes as they are used."""
        kind = type(self.holder)
        return issubclass(kind, type(sys)) and ("__getattr__" in self.copy or hasattr(kind, "__getattr__"))

    def get(self, key: object) -> object:
        if self.kind == SET:
            return key in self.live or Absent
        return dict.get(self.live, key, Absent)

    def put(self, key: Any, value: object) -> None:
        """Sets the value, and our copy of it too, so that the change is not taken for one of the script's."""
        live = self.live
        if self.kind == SET:
            for each in live, self.copy:
                each.discard(key) if value is Absent else each.add(key)
            return
        # A direct write would miss an OrderedDict's second table, and the slots of a class's special methods.
        base: Any = dict if type(live) is dict else next(
            base for base in type.mro(type(live)) if base is dict or base.__name__ == "OrderedDict")
        is_class = self.kind == NAMESPACE and issubclass(type(self.holder), type)
        if is_class and key.startswith("__") and key.endswith("__"):
            try:
                type.__delattr__(self.holder, key) if value is Absent else type.__setattr__(self.holder, key, value)
            except (AttributeError, TypeError):
                pass
        if value is Absent:
            self.copy.pop(key, None)
            if dict.__contains__(live, key):
                base.__delitem__(live, key)
        else:
            self.copy[key] = value
            base.__setitem__(live, key, value)
        if is_class:
            host.class_changed(self.holder)


class Places:
    def __init__(self) -> None:
        self.all: list[Place] = []
        self.by_id: dict[int, Place | None] = {}  # None for a container that is not to be followed
        self.kinds: dict[int, tuple[int, bool, type]] = {}
        self.streams = {id(getattr(sys, name)): name for name in STREAM_NAMES}
        self.modules_of: dict[str, list[Place]] = {}  # by package
        self.caches: list[object] = []
        self.edited: dict[Place, list[Write]] = {}

    def leave_out(self, *containers: object) -> None:
        self.by_id.update(dict.fromkeys(map(id, containers)))

    def kind_of(self, kind: type) -> tuple[int, bool, type]:
        """How to look into such an object, and whether an import may depend on its attributes."""
        names = mro_names(kind)
        how = (FUNCTION if kind is type(is_same) else METHOD if kind is type(len) else SET if kind is set
               else MODULE if issubclass(kind, type(sys))
               else CLASS if issubclass(kind, type) else DICT if issubclass(kind, dict)
               else LIST if issubclass(kind, list) else TUPLE if issubclass(kind, tuple)
               else INSTANCE if kind.__dictoffset__ and not names & CACHES else OTHER)
        self.kinds[id(kind)] = found = how, not names & UNREAD, kind
        return found

    def add(self, live: object, kind: int, name: str, package: str, holder: object, is_read: bool) -> Place:
        self.by_id[id(live)] = place = Place(live, kind, name, package, holder, is_read)
        self.all.append(place)
        host.track(live, {LIST: 1, SET: 2}.get(kind, 0))
        return place

    def adopt(self, modules: dict[str, object], writes: Iterable[Write], package: str,
              keeps_stream: Callable[[object, object, str], None]) -> None:
        """Follows all that is new in these modules and these written values. `keeps_stream` hears of each
        holder of a standard stream, with the key, and the stream's name."""
        by_id, kinds, streams = self.by_id, self.kinds, self.streams
        work: list[tuple[object, Iterable[tuple[Any, Any]], str, bool]] = [
            (place, enumerate(new) if place.kind == LIST else [(key, new)],
             "" if place.kind == NAMESPACE else place.name, place.is_read) for place, key, _, new in writes]
        for name, module in modules.items():
            is_cache = type(module) is not type(sys) and mro_names(type(module)) & CACHES
            if not is_cache and (names := host.namespace(module)) is not None and id(names) not in by_id:
                place = self.add(names, NAMESPACE, name.rpartition(".")[2], name.partition(".")[0], module, True)
                work.append((place, place.copy.items(), "", True))
                self.modules_of.setdefault(place.package, []).append(place)
        seen_tuples = set()
        while work:
            holder, items, outer_name, is_read = work.pop()
            for key, value in items:
                how, is_read_kind, _ = kinds.get(id(type(value))) or self.kind_of(type(value))
                if how == FUNCTION:
                    for default in (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()):
                        if id(default) in streams:
                            keeps_stream(value, None, streams[id(default)])
                if how == METHOD and id(value.__self__) in streams:
                    keeps_stream(holder, key, streams[id(value.__self__)])
                if how >= FUNCTION or how == MODULE or id(value) in by_id:
                    continue
                name = outer_name or (key if type(key) is str else "")
                if name in CACHES or f"{package}.{name}" in CACHES:
                    by_id[id(value)] = None
                    self.caches.append(value)  # so that no other object gets its id
                    continue
                reads = is_read and is_read_kind and f"{package}.{name}" not in UNREAD
                if id(value) in streams:
                    keeps_stream(holder, key, streams[id(value)])
                if how == TUPLE:
                    if id(value) not in seen_tuples:
                        seen_tuples.add(id(value))
                        work.append((value, enumerate(tuple.__iter__(value)), name or "?", reads))
                    continue
                if how < MODULE:
                    place = self.add(value, how, name, package, None, reads)
                    if how != SET:
                        work.append((place, enumerate(place.copy) if how == LIST else place.copy.items(),
                                     name or "?", reads))
                if how == INSTANCE or (value.__flags__ & HEAP_TYPE if how == CLASS else type(value).__dictoffset__):
                    if (names := host.namespace(value)) is not None and id(names) not in by_id:
                        own_name = of_class(value, "__name__") if how == CLASS else name
                        reads = is_read_kind and (reads or how == CLASS)
                        place = self.add(names, NAMESPACE, own_name, package, value, reads)
                        work.append((place, place.copy.items(), "", reads))

    def take_writes(self, thorough: bool) -> list[Write]:
        """In a template: what has been written since the last call."""
        writes = []
        for number in host.changed(thorough):
            place = self.all[number]
            writes += place.changes()
            place.settle()
        return writes

    @staticmethod
    def edits_in(place: Place) -> list[Write]:
        return [write for write in place.changes() if not is_cache(write)] if place.is_read else []

    def edits(self) -> Iterable[Write]:
        """In a run: all that differs now from what the visible modules' imports have left."""
        for number in host.changed(True):
            place = self.all[number]
            self.edited[place] = self.edits_in(place)
        return (write for writes in self.edited.values() for write in writes)

    def pass_over_own_writes(self) -> None:
        """After `put`: a place that the script had not changed need not be compared again."""
        for number in host.changed(False):
            if (place := self.all[number]) in self.edited:
                self.edited[place] = self.edits_in(place)

    def accept_changes(self) -> None:
        """After a renewal, which is part of an import and not the script's doing."""
        for number in host.changed(False):
            if not self.edited.get(place := self.all[number]):
                place.settle()

    def changed_ever(self) -> list[object]:
        """The containers into which the run may have put objects of its own."""
        return [place.live for place in (*self.edited, *(self.all[number] for number in host.changed(True)))]

    def forget(self) -> None:
        host.forget()
        self.all, self.by_id, self.kinds, self.modules_of, self.caches, self.edited = [], {}, {}, {}, [], {}
