"""A standby that has a job: it makes the interpreter the launch's, and answers the script's imports."""

import _imp
import os
import sys

from . import describe_error, host, streams, variables
from .renewals import AFTER_PROBATION
from .shelf import EFFECT, INPUT, STALE, Obstacle
from .start import has_script_entry
from .steps import Steps
from .table import ASKERS, SET_BY_KERNELS, UNREAD

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .parts import Part
    from .shelf import Shelf
    from .standby import Standby

SHORTEST_PROBATION = 2.0  # seconds; or as long as the imports that a run must ask for took


def restore_sys(standby: Standby) -> None:
    entry = sys.path[:has_script_entry()]
    own = {name: vars(sys)[name] for name in ("argv", "orig_argv") if name in vars(sys)}
    vars(sys).update(standby.attributes, **own)
    sys.path[:] = entry + standby.path
    # The launch may name the interpreter otherwise than the template's did, in the same directory.
    folder, _, old_name = sys.executable.rpartition("/")
    if vars(sys).get("_base_executable") == sys.executable:
        vars(sys)["_base_executable"] = f"{folder}/{os.path.basename(os.fsdecode(host.executable()))}"
    sys.executable = f"{folder}/{os.path.basename(os.fsdecode(host.executable())) or old_name}"


def is_traced() -> bool:
    monitoring = getattr(sys, "monitoring", None)
    return bool(sys.gettrace() or sys.getprofile() or (monitoring and any(map(monitoring.get_tool, range(6)))))


def is_question() -> bool:
    """Whether the command that subprocess is about to start may run a second time."""
    frame = sys._getframe()
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(("_gpufast", "subprocess")):
        frame = frame.f_back
    return frame.f_globals.get("__name__") in ASKERS


class Run:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.steps = Steps()
        self.firm = {part for part in shelf.parts if part.is_firm}  # those that it has yet to ask for
        self.watches_operators = False
        self.lost: set[Part] = set()  # those that it can neither be given nor import

    def begin(self, is_kernel: bool) -> None:
        """Checks the files that native code has read, and begins the probation. Native code cannot be loaded again,
        so a change must be found now, while the launch can still take the job back."""
        for part in (part for part in self.shelf.parts if part.natives and (is_kernel or not part.is_firm)):
            if path := host.changed_file(part.files):
                host.setback(STALE if path.startswith(b"/") else INPUT, path)
        for segment in (segment for part in self.firm if is_kernel for segment in part.segments):
            for about, question, answer in segment.probes:  # a branch may have been made for other variables
                if about.startswith("a variable") and question() != answer:
                    host.setback(INPUT, os.fsencode(f"{segment.part.name}: {about} differs"))
        UNREAD.update(SET_BY_KERNELS if is_kernel else ())
        host.listen(self.hear, True)
        if is_kernel:
            self.firm.clear()
        if self.firm:
            seconds = sum(part.seconds for part in self.firm)
            host.begin_probation(max(SHORTEST_PROBATION, seconds), os.fsencode(sys.pycache_prefix or ""))
        else:
            host.pass_probation()

    def hear(self, name: str, is_listed: bool, depth: int) -> object:
        """Returns the module if it was imported ahead, or else None."""
        is_step = is_listed and self.steps.note(name, depth)
        if name in self.shelf.part_of and name not in sys.modules:
            _imp.acquire_lock()
            try:
                self.provide(name)
            finally:
                _imp.release_lock()
            if name in sys.modules:
                return sys.modules[name]
        if is_step:
            self.steps.send(name)
        return None

    def provide(self, name: str) -> None:
        if part := self.shelf.hidden(name):
            try:
                if is_traced() and not part.is_standard:
                    raise Obstacle(part, "a tracer, such as coverage or a debugger, would have seen the import")
                self.reveal(part)
            except Obstacle as obstacle:
                self.avoid(obstacle)
            except Exception:
                host.log(os.fsencode(describe_error()))
                self.avoid(Obstacle(part, f"gpufast has met an error: {describe_error()}"))
        if self.shelf.part_of[name] in self.lost:
            self.stop(self.shelf.part_of[name])
        if why := self.shelf.part_of[name].why_dropped:
            host.explain(name, os.fsencode(f"imported again, since {why}"))
        if name in self.shelf.kept:
            self.put_back(name)

    def reveal(self, part: Part) -> None:
        parts, actions = self.shelf.reveal(part)
        self.shelf.undo.clear()
        host.add_saved(sum(part.seconds for part in parts))
        self.firm -= parts
        if not self.firm:
            host.pass_probation()
        elif any(part.is_firm for part in parts):
            # A hidden library shows through one that the run has, as torchvision's operators do through torch.
            host.forbid_exit(os.fsencode(f"it ends without importing {min(part.name for part in self.firm)}"))
        if logging := sys.modules.get("logging"):  # a hidden logger's cache has missed changes of its parents' levels
            logging.Logger.manager._clear_cache()
        for action in actions:
            action()
        while AFTER_PROBATION and not self.firm:
            AFTER_PROBATION.pop()()
        if not self.watches_operators and (native := sys.modules.get("torch._C")):
            self.watches_operators = True
            vars(native)["_dispatch_library"] = host.wrap(native._dispatch_library, self.free_namespace, None)
        self.shelf.places.accept_changes()

    def free_namespace(self, kind: object = "", namespace: object = "", *_: object, **__: object) -> None:
        """Runs before torch.library makes a Library. The dispatcher still has the operators that hidden parts have
        defined, and would refuse the same names to the script. So such a part is dropped, with its operators."""
        for part in self.shelf.parts if kind != "IMPL" else ():
            if not part.is_visible and not part.why_dropped and any(
                    name.startswith(f"{namespace}::") for names, _ in part.operators for name in names):
                self.avoid(Obstacle(part, f"the run defines operators in {namespace}"))

    def put_back(self, name: str) -> None:
        """Gives the run an extension module of a dropped part, whose Python it is importing again."""
        parent, _, child = name.rpartition(".")
        if parent and parent not in sys.modules:
            sys.modules["builtins"].__import__(parent)
        if name in self.shelf.kept:
            module = self.shelf.kept.pop(name)
            sys.modules.update({each: inner for each, inner in self.shelf.part_of[name].modules.items()
                                if each.startswith(name + ".")}, **{name: module})
            if parent:
                setattr(sys.modules[parent], child, module)
            for renewed, renew in self.shelf.part_of[name].renewals:
                if renewed == name:
                    renew()

    def avoid(self, obstacle: Obstacle) -> None:
        """Drops a part that cannot be given to the run, and all that need it, so that the run imports them itself.
        If one cannot be imported again, the launch takes the job back; after the probation it becomes `lost`."""
        doomed = self.shelf.doomed_with(obstacle.part)
        why = obstacle.why if obstacle.setback != STALE else f"{obstacle.why} has changed"
        host.log(os.fsencode(f"{obstacle.part.name} cannot be given to the run: {why}"))
        self.lost |= {part for part in doomed if part.is_firm or (
            part is obstacle.part and obstacle.is_native and part.natives)}
        host.setback(obstacle.setback, b"" if self.lost.isdisjoint(doomed) else os.fsencode(
            obstacle.why if obstacle.setback == STALE else f"{obstacle.part.name}: {why}"))
        self.shelf.drop(doomed, why)

    @staticmethod
    def stop(part: Part) -> None:
        host.setback(EFFECT, b"")  # so that the next run gets another template
        host.stop(os.fsencode(f"{part.name} was imported ahead and cannot be imported again, but {part.why_dropped}. "
                              "The run stops; the next one imports it itself."))
        raise SystemExit(f"gpufast cannot give this run {part.name}, since {part.why_dropped}. Run it again.")


def begin(standby: Standby) -> None:
    template = standby.template
    restore_sys(standby)
    streams.reopen()
    variables.TABLE.clear()
    variables.TABLE.update(standby.launch)
    for name, values in template.start.written.items():
        variables.put(name, *values)
    if template.shelf:
        template.shelf.places.take_writes(False)
        template.freezer.begin_run(template.shelf)
        Run(template.shelf).begin(standby.is_kernel)
    else:
        host.pass_probation()
        Steps().listen()
