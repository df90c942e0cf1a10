"""An import may walk the stack, as PyTorch's does for its messages, and that reads each caller's source.

The script's text is no input of such an import, so an edit must not cost the template.
"""

import sys

from .origins import is_own, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType


def is_walking(frame: FrameType | None) -> bool:
    while frame and is_standard(frame.f_code.co_filename) and frame.f_code.co_name != "<module>":
        module = frame.f_globals.get("__name__")
        if module == "traceback" or (module == "inspect" and frame.f_code.co_name in ("getframeinfo", "getmodule")):
            return True
        frame = frame.f_back
    return False


class LineCache(dict[str, object]):
    """Keeps none of the project's text: any other read of it must be seen, and no run may show an old line."""

    def __setitem__(self, path: str, entry: object) -> None:
        if str(path).startswith("<") or not is_own(str(path)):
            super().__setitem__(path, entry)


class StackWalks:
    def __init__(self) -> None:
        self.looks: dict[str, int] = {}  # how many of watch.c's notes of each path do not count
        self.real_cache: dict[str, object] | None = None

    def hear(self, frame: FrameType | None, path: str) -> None:
        if is_own(path) and is_walking(frame) and (linecache := sys.modules.get("linecache")):
            self.looks[path] = self.looks.get(path, 0) + 1
            if self.real_cache is None:
                self.real_cache, vars(linecache)["cache"] = linecache.cache, LineCache(linecache.cache)

    def explains(self, path: str) -> bool:
        if found := bool(self.looks.get(path)):
            self.looks[path] -= 1
        return found

    def end_step(self) -> str:
        """Gives why the step cannot be done ahead, if so."""
        if self.real_cache is None:
            return ""
        names = vars(sys.modules["linecache"])
        is_kept = sys.getrefcount(names["cache"]) > 2
        self.real_cache.update(names["cache"])
        names["cache"], self.real_cache = self.real_cache, None
        return "keeps linecache.cache" if is_kept else ""
