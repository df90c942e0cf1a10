"""The warning filters, which an import changes, and which decide what becomes of its own warnings."""

import sys
from _warnings import warn_explicit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from typing import Any

    from .parts import Filter, Warned

NATIVE = sys.modules.get("_warnings") or __import__("_warnings")


def owner() -> Any:
    """Returns the module that has the filters: `warnings` once that has made its list, and `_warnings` before."""
    module = sys.modules.get("warnings")
    return module if hasattr(module, "filters") else NATIVE


def current() -> list[Filter]:
    """Returns the list of filters that is in force. catch_warnings replaces it, as pytest does for each test."""
    module = owner()
    found: list[Filter] = module._get_filters() if hasattr(module, "_get_filters") else module.filters
    return found


def replace(filters: list[Filter]) -> None:
    current()[:] = filters
    getattr(owner(), "_filters_mutated", int)()


def matches(pattern: Any, text: str) -> bool:
    return pattern is None or bool(pattern == text if isinstance(pattern, str) else pattern.match(text))


def action_for(warned: Warned) -> str:
    text, category, module, _, line, _ = warned
    return next((action for action, message, kind, where, number in current() if matches(message, text)
                 and issubclass(category, kind) and matches(where, module) and number in (0, line)), "default")


def issuer(warned: Warned) -> Callable[[], None]:
    """Returns what issues an import's warning later, under the filters that are in force now."""
    filters = current()[:]
    return lambda: issue(warned, filters)


def issue(warned: Warned, filters: list[Filter]) -> None:
    text, category, module, file, line, names = warned
    later = current()[:]
    replace(filters)
    try:
        warn_explicit(text, category, file, line, module, (names or {}).setdefault("__warningregistry__", {}))
    finally:
        replace(later)
