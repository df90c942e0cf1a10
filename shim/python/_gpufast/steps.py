"""Tells a template which listed modules a run imports, in which order, and in what surroundings."""

import atexit
import marshal
import os
import sys

from . import host
from .table import FOLLOW_ONS, FOR_CARDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    # The variables, the working directory, which standard streams are terminals, and the processors.
    Surroundings = tuple[list[bytes], bytes, list[bool], list[int]]
    Step = tuple[str, Surroundings]

# The functions through which a lazy package imports what the script has named.
GO_BETWEENS = ("__getattr__", "_get_module", "import_module")
MOST_STEPS = 200


def is_asked_by_library(module: str) -> bool:
    """Whether the import that is beginning comes from a listed library's own code, or from a call into the module's
    own library, as when pandas calls PyArrow."""
    frame = sys._getframe(1)
    while frame.f_back and (frame.f_code.co_filename.startswith(("<frozen importlib", "<gpufast"))
                            or frame.f_code.co_name in GO_BETWEENS):
        frame = frame.f_back
    if host.library_of(str(frame.f_globals.get("__name__"))):
        return True
    while frame.f_back:
        frame = frame.f_back
        if host.library_of(str(frame.f_globals.get("__name__"))) == host.library_of(module):
            return True
    return False


def file_with(message: object) -> int:
    file = host.new_file()
    os.write(file, marshal.dumps(message))  # type: ignore[arg-type]
    return file


def why_not_ahead(module: str) -> bytes:
    """Returns the reason that a template has left in the batch's directory, if it has refused the import."""
    try:
        with open(host.batch_file("refused-" + module), "rb") as file:
            return file.read()
    except OSError:
        return b"no template had it yet"


class Steps:
    def __init__(self) -> None:
        self.pid = os.getpid()
        self.steps: dict[str, Surroundings] = {}
        self.surroundings: Surroundings | None = None
        self.has_sent = False

    def listen(self) -> None:
        host.listen(self.hear, False)

    def hear(self, module: str, is_listed: bool, depth: int) -> None:
        if self.note(module, depth):
            self.send(module)

    def note(self, module: str, depth: int) -> bool:
        """Returns whether this import is a step. `depth` counts the listed imports that are under way."""
        if module in sys.modules or len(self.steps) > MOST_STEPS or os.getpid() != self.pid or (
                module not in FOLLOW_ONS and (depth or is_asked_by_library(module))):
            return False
        try:
            now = host.variables(), os.getcwdb(), list(map(os.isatty, range(3))), sorted(os.sched_getaffinity(0))
        except OSError:  # the working directory has been removed
            return False
        if self.surroundings is None or now != self.surroundings:  # marshal writes one object once
            self.surroundings = now
        words = module.split(".")
        for count in range(1, len(words) + 1):
            if host.library_of(name := ".".join(words[:count])):
                self.steps.setdefault(name, self.surroundings)
        return True

    def send(self, module: str) -> None:
        """Sends the steps so far to the template, as the run is about to import this one itself."""
        host.explain(module, why_not_ahead(module))
        self.post(list(self.steps.items()), False)
        if not self.has_sent:
            atexit.register(self.send_core)
        self.has_sent = True

    def post(self, steps: list[Step], to_first: bool) -> None:
        try:
            file = file_with((self.pid, steps, ()))
        except OSError:  # as under a limit on descriptors or on files' sizes
            return
        host.send_imports(file, to_first)
        os.close(file)

    def send_core(self) -> None:
        """Asks the first template for PyTorch, or the like, by itself. This script has imported other libraries too,
        and its template would not suit the next script if that imports PyTorch alone."""
        core = next((name for name in self.steps if name in FOR_CARDS), "")
        if core and os.getpid() == self.pid and set(self.steps) - {core, "numpy"}:
            self.post([step for step in self.steps.items()
                       if step[0] == core or (step[0] in FOLLOW_ONS and step[0].startswith(core + "."))], True)
