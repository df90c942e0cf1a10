"""What a template knows about each of its imports.

A *part* is a module with those of its submodules that it imports itself, so `import torch` is one
large part, and a small one for each package that it brings in. It is the unit that a run is given.
A part's import is interrupted by those of other parts; each stretch between them is a *segment*.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .places import Write

    Probe = tuple[str, Callable[[], object], object]  # what it is about, a question, and the import's answer
    Filter = tuple[str, object, type, object, int]
    Warned = tuple[str, type[Warning], str, str, int, "dict[str, Any] | None"]


class Segment:
    def __init__(self, part: "Part", number: int) -> None:
        self.part = part
        self.number = number  # in the order of their making
        # What it has read.
        self.variables: dict[bytes, bytes | None] = {}
        self.native_variables: dict[bytes, bytes | None] = {}
        self.probes: list[Probe] = []
        self.warned: list[Warned] = []  # text, category, module, file, line, and the module's globals
        # What it has changed.
        self.writes: list[Write] = []
        self.variables_set: dict[bytes, tuple[bytes | None, bytes | None]] = {}  # in os.environ, and in C
        self.filters: tuple[list[Filter], list[Filter]] | None = None  # the warning filters before and after
        # What it has set in older modules and classes: their package and name, and the key.
        self.patches: list[tuple[str, str, str]] = []
        # What each run must do for itself once it has the part.
        self.actions: list[Callable[[], object]] = []

    def is_empty(self) -> bool:
        return not (self.variables or self.native_variables or self.probes or self.warned or self.writes
                    or self.variables_set or self.filters or self.actions)


class Part:
    def __init__(self, name: str) -> None:
        self.name = name
        self.package = name.partition(".")[0]
        self.modules: dict[str, Any] = {}
        self.segments: list[Segment] = []
        self.seconds = 0.0
        self.needs: set[Part] = set()  # the parts that it imports
        self.imported: set[str] = set()  # the modules that it imports, but for its own
        self.names: set[str] = set()  # all names and short strings in the code that ran for it
        self.sought: set[str] = set()  # the modules that were looked for, found or not
        self.tested: dict[str, bool] = {}  # libraries that its code may look for in sys.modules, and if they were there
        self.files = b""  # records for host.changed_file
        self.patches_seen = 0  # bit n is set if the patches of segment n were in force when its import ended
        self.subclasses: list[tuple[type, type]] = []  # an older part's class, and one of its own
        self.natives: list[str] = []  # its extension modules
        self.stateful_call = ""  # a native function that it has called, and that the table does not list as stateless
        self.is_standard = False
        self.is_firm = False  # it cannot be imported a second time in one process, as with native code
        self.renewals: list[tuple[str, Callable[[], object]]] = []  # among its actions, with their modules
        # The PyTorch operators that it has defined, with what removes them; see renewals.operator_libraries.
        self.operators: list[tuple[set[str], Callable[[], object]]] = []
        self.is_visible = True
        self.why_dropped = ""

    def closure(self, wanted: Callable[["Part"], bool]) -> set["Part"]:
        """This part, and those wanted ones that it needs, directly or through other wanted ones."""
        found, work = {self}, [self]
        while work:
            for part in work.pop().needs:
                if part not in found and wanted(part):
                    found.add(part)
                    work.append(part)
        return found

    def packages(self) -> set[str]:
        """Returns the packages whose objects its code can reach: its own, and those that it imports."""
        parts = self.closure(bool)
        return {"builtins", *(part.package for part in parts),
                *(name.partition(".")[0] for part in parts for name in part.imported)}

    def may_use(self, package: str, holder: str, name: str) -> bool:
        return name in self.names and holder in self.names and package in self.packages()
