"""Tells when a run asks for a later import that was done ahead: it must meet the same sys.path and streams.

No audit event tells of that, since the module is loaded. But an import of a loaded module first tests
`__spec__._initializing`, and any false object can stand there.
"""

import sys
from importlib.machinery import ModuleSpec
from opcode import opmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType


def names_in(module: str) -> dict[str, object]:
    """`vars` would make a module of importlib's LazyLoader load."""
    found = sys.modules.get(module)
    names: dict[str, object] = object.__getattribute__(found, "__dict__") if issubclass(type(found), type(sys)) else {}
    return names


def set_flag(module: str, flag: object) -> None:
    spec = names_in(module).get("__spec__")
    if isinstance(spec, ModuleSpec) and spec.name == module:
        setattr(spec, "_initializing", flag)
    if flag is not False and sys.version_info < (3, 11):  # there import_module only takes the module's lock
        getattr(sys.modules["_frozen_importlib"], "_module_locks")[module] = flag


def is_importing(frame: FrameType) -> bool:
    """A look for an attribute that the module lacks tests the flag too."""
    code = frame.f_code
    return code.co_filename.startswith("<frozen importlib") or code.co_code[frame.f_lasti] == opmap["IMPORT_NAME"]


class Flag:
    def __init__(self, hear: Callable[[str, FrameType | None], None], module: str) -> None:
        self.hear, self.module = hear, module

    def __bool__(self) -> bool:
        self.hear(self.module, sys._getframe().f_back)
        return False

    def __reduce__(self) -> tuple[type[bool], tuple[()]]:
        """A spec can be pickled."""
        return bool, ()

    def __call__(self) -> None:
        """As a dead weak reference to a lock."""
        self.hear(self.module, sys._getframe().f_back)


class Wanted:
    def __init__(self) -> None:
        self.listener: Callable[[], None] | None = None
        self.unasked: dict[str, list[str]] = {}  # each with the modules that its import brings
        self.children: dict[str, list[str]] = {}  # `from parent import child` tests only the parent's flag
        self.lazy: set[str] = set()  # these are left out of their parents, whose __getattr__ imports them

    def add(self, module: str, brought: list[str]) -> None:
        self.unasked.update({name: brought if name == module else [name] for name in brought})
        for name in brought:
            parent, _, child = name.rpartition(".")
            if parent not in brought and names_in(parent).get(child, False) is sys.modules[name]:
                self.children.setdefault(parent, []).append(name)
                self.leave_out_if_lazy(name, parent, child)
        for name in (*self.unasked, *self.children):
            set_flag(name, Flag(self.hear, name))
        for parent, _, child in (name.rpartition(".") for name in self.lazy):
            names_in(parent).pop(child, None)

    def leave_out_if_lazy(self, name: str, parent: str, child: str) -> None:
        set_flag(name, Flag(self.hear, name))
        self.lazy.add(name)
        module = names_in(parent).pop(child)
        try:
            is_lazy = getattr(sys.modules[parent], child) is module
        except Exception:
            is_lazy = False
        names_in(parent)[child] = module
        if not is_lazy:
            self.lazy.remove(name)

    def hear(self, module: str, frame: FrameType | None) -> None:
        children = [name.rpartition(".")[2] for name in self.children.get(module, ()) if name in self.unasked]
        if self.listener and (module in self.unasked or (frame and set(children) & set(frame.f_code.co_names))):
            self.listener()
        for name in self.unasked.get(module, [module]) if frame and is_importing(frame) else ():
            parent, _, child = name.rpartition(".")
            if name in self.lazy and name in sys.modules:
                names_in(parent).setdefault(child, sys.modules[name])
            if self.listener:
                self.unasked.pop(name, None)
                if not any(inner in self.unasked for inner in self.children.get(name, ())):
                    set_flag(name, False)
