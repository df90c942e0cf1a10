"""A fork of a template that adds one import. An import cannot be undone, so the template itself never tries."""

import gc
import os
import sys
import time

from . import filters, host, variables
from .places import STREAM_NAMES, Place
from .recorder import Recorder
from .shelf import STALE
from .spies import SPIED_MODULES
from .streams import ORIGINALS, require_stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from .parts import Part
    from .shelf import Obstacle, Shelf
    from .steps import Step, Surroundings

# The one thread that an import may leave. A fork loses it, and jemalloc works without it.
FORK_SAFE_THREAD = b"jemalloc_bg_thd\n"
FIRST_FILTERS = filters.current()[:]


def take_surroundings(surroundings: Surroundings) -> list[int]:
    """Returns the master ends of its pseudo-terminals. isatty() fails on a terminal once that end is closed."""
    entries, folder, terminals, processors = surroundings
    variables.put_all(variables.table_of(entries))
    os.chdir(folder)
    os.sched_setaffinity(0, processors)
    masters: list[int] = []
    for number, is_terminal in enumerate(terminals):
        ends = os.openpty() if is_terminal else (host.new_file(),)
        os.dup2(ends[-1], number)
        os.close(ends[-1])
        masters += ends[:-1]
    return masters


def count_threads() -> int:
    def name_of(task: str) -> bytes:
        try:
            with open(f"/proc/self/task/{task}/comm", "rb") as file:
                return file.read()
        except OSError:
            return FORK_SAFE_THREAD

    return sum(name_of(task) != FORK_SAFE_THREAD for task in os.listdir("/proc/self/task"))


def threads_survive_fork() -> bool:
    """Whether a fork would lose no thread. It tries one, because OpenBLAS ends its threads in a fork handler and
    starts them again when it needs them."""
    if count_threads() > 1:
        child, socket = host.fork()
        if not child:
            os._exit(0)
        os.close(socket)
        os.waitpid(child, 0)
    for _ in range(50):  # a thread that has been joined is listed for a moment longer
        if count_threads() == 1:
            return True
        time.sleep(0.002)
    return False


def process_state() -> dict[str, object]:
    """Returns state that an import must leave as it was, and that the guard cannot see. Each key describes a change."""
    return {"leaves a descriptor open": os.listdir("/proc/self/fd"),
            "changes the collector's settings": (gc.get_threshold(), gc.isenabled()),
            "binds its thread to a processor": os.sched_getaffinity(0),  # as OpenMP does under OMP_PROC_BIND
            "sets a tracer": sys.gettrace(),
            "replaces a standard stream": [id(getattr(sys, name)) for name in STREAM_NAMES]}


class Trial:
    def __init__(self, shelf: Shelf, verdict: int) -> None:
        self.shelf, self.verdict = shelf, verdict
        self.recorder = Recorder(shelf, self.give_up)

    def end(self, verdict: str) -> NoReturn:
        os.write(self.verdict, os.fsencode(verdict))
        os._exit(0)

    def give_up(self, obstacle: Obstacle) -> None:
        """Drops a part of the template whose inputs differ in this run's surroundings, so that it is imported again.
        Ends the trial if it cannot be."""
        doomed = self.shelf.doomed_with(obstacle.part)
        host.log(os.fsencode(f"{obstacle.part.name} does not suit the run: {obstacle.why}"))
        if obstacle.setback == STALE:
            self.end(f"stale {obstacle.why}")
        if any(part.is_firm or (part.natives and not part.is_standard) for part in doomed):
            self.end(f"unsuited {obstacle.part.name}: {obstacle.why}")
        self.shelf.drop(doomed, obstacle.why)
        self.shelf.parts[:] = [part for part in self.shelf.parts if part not in doomed]
        for name in (name for part in doomed for name in part.modules):
            del self.shelf.part_of[name]

    def run(self, steps: list[Step]) -> list[Part]:
        """Imports the steps in turn, as their run did. Returns the new parts, with everything hidden again."""
        own_variables, processors = variables.table_of(host.variables()), os.sched_getaffinity(0)
        masters: list[int] = []
        thresholds = gc.get_threshold()
        gc.set_threshold(0)  # imports make little garbage, and collections take a good part of their time
        self.recorder.spies.install(FIRST_FILTERS)
        self.shelf.places.take_writes(True)
        for module, surroundings in [*((name, steps[0][1]) for name in SPIED_MODULES), *steps]:
            if module not in sys.modules:
                masters += take_surroundings(surroundings)
                self.run_step(module)
            if module in SPIED_MODULES:
                self.recorder.spies.install_in(module)
                self.shelf.places.take_writes(True)
        if not threads_survive_fork():
            host.refuse_import(b"leaves a thread that a fork would lose")
        self.shelf.search.accept_what_imports_added()
        self.shelf.hide()
        self.recorder.spies.remove()
        self.shelf.places.take_writes(True)
        variables.put_all(own_variables)
        os.sched_setaffinity(0, processors)
        os.chdir("/")
        null = os.open("/dev/null", os.O_RDWR)
        for number in range(3):
            os.dup2(null, number)
        for number in (*masters, null):
            os.close(number)
        gc.set_threshold(*thresholds)
        return self.recorder.made

    def run_step(self, module: str) -> None:
        recorder = self.recorder
        recorder.note_start()
        if hidden := self.shelf.hidden(module):
            recorder.reveal(hidden)
        if module in sys.modules:
            return
        before, made = process_state(), len(recorder.made)
        recorder.spies.count_new_holders()
        recorder.outside.needs.clear()
        code = compile("__import__(module)", "<string>", "exec")
        failure = ""
        host.trace(True, object.__basicsize__)
        host.watch(self.verdict, os.fsencode(sys.pycache_prefix or ""))
        try:
            exec(code, {"__name__": "__main__", "__builtins__": sys.modules["builtins"], "module": module})
            host.excuse(module, 0)
            host.flush()
            ORIGINALS["stdout"].flush()
            ORIGINALS["stderr"].flush()
        except BaseException as error:
            failure = f"raises {error!r:.100}"
        host.unwatch()
        host.trace(False, object.__basicsize__)
        host.excuse(module, 0)
        recorder.collect()
        # Frozen garbage is never finalised, and a dropped class would stay in __subclasses__().
        gc.collect(0)
        if process_state() != before:
            gc.collect()
        now = process_state()
        troubles = [failure, *(change for change in now if now[change] != before[change])]
        if any(troubles):
            host.refuse_import(os.fsencode(next(filter(None, troubles))))
        self.require_kept_streams(recorder.made[made:])
        if owner := self.shelf.part_of.get(module):
            owner.needs.update(recorder.outside.needs - {owner})

    def require_kept_streams(self, parts: list[Part]) -> None:
        """Finds the standard streams that the import has kept where we cannot replace them, as in a closure. A run
        then gets the part only if the script has not replaced that stream."""
        known = self.shelf.places.by_id
        for name, stream in ORIGINALS.items():
            if id(host.namespace(stream.buffer)) in known:
                require_stream(self.recorder.add_segment(parts[-1]), name)
        for holder in gc.get_referrers(*ORIGINALS.values()):
            is_method_in_place = type(holder) is type(len) and all(
                type(each) in (dict, list) for each in gc.get_referrers(holder))
            if type(holder) not in (dict, list, tuple, Place) and not is_method_in_place and (
                    id(host.namespace(holder)) not in known):
                for name, stream in ORIGINALS.items():
                    if id(stream) in map(id, gc.get_referents(holder)):
                        host.log(os.fsencode(f"{parts[-1].name} keeps sys.{name} in a {type(holder).__name__}"))
                        require_stream(self.recorder.add_segment(parts[-1]), name)
