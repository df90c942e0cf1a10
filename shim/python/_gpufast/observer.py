"""Runs one step, and says whether it may be done ahead."""

import gc
import os
import sys
import time
from signal import SIGINT, getsignal

from .entropy import Entropy
from .host import files, fork, listen, new_file, variables, watch
from .inputs import (CommandLine, Environment, Files, TracedVariables, Variables, contents, differing, loaded_files,
                     start_up_files, table_of)
from .later import replace_file
from .libraries import FORK_SAFE_THREAD, STARTS_MPI
from .origins import is_own, is_standard
from .scan import Step
from .streams import Streams

# The kinds of watch.c's notes.
VARIABLE, LOOKED, LISTED, WROTE, ENTROPY, ENVIRON, AT_EXIT, DRIVER = KINDS = "v", "l", "f", "w", "e", "x", "a", "d"
DEVICES = {"/proc/self/cmdline": "reads sys.argv", "/proc/self/environ": "reads /proc/self/environ",
           "/dev/tty": "opens the terminal"}
GLIBCS_SIGNALS = 3 << 31


def count_threads() -> int:
    return sum(contents(f"/proc/self/task/{task}/comm") != FORK_SAFE_THREAD for task in os.listdir("/proc/self/task"))


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def threads_survive_fork() -> bool:
    """OpenBLAS ends its threads before a fork, and starts them again when it needs them."""
    if count_threads() > 1:
        if not (child := fork()):
            os._exit(0)
        os.waitpid(child, 0)
    for _ in range(20):  # a thread that has been joined is listed for a moment longer
        if count_threads() == 1:
            return True
        time.sleep(0.001)
    return False


def process_state() -> dict[str, object]:
    """What a standby takes from the launch, or cannot share with it, by what a change is called."""
    status = {line.partition(b":")[0]: line.partition(b":")[2] for line in contents("/proc/self/status").splitlines()}
    threading = sys.modules.get("threading")
    return {
        "leaves a descriptor open": os.listdir("/proc/self/fd"),
        "leaves a child process": has_children(),
        "leaves a Python thread": max(len(sys._current_frames()), threading.active_count() if threading else 0),
        "changes a signal's handling": (
            getsignal(SIGINT), [int(status[field], 16) & ~GLIBCS_SIGNALS for field in (b"SigCgt", b"SigIgn")]),
        "changes the folder": os.getcwd(),
        "sets a tracer": (sys.gettrace(), sys.getprofile()),
        "changes the process's settings": (
            contents("/proc/self/limits"), os.sched_getaffinity(0), os.getpriority(os.PRIO_PROCESS, 0),
            os.getpgrp(), [status.get(field) for field in (b"Name", b"Umask", b"Uid", b"NoNewPrivs", b"Seccomp")]),
    }


class Verdict:
    def __init__(self, stops: str = "", forbids_fork: str = "") -> None:
        self.stops = stops  # why the script must do this itself
        self.forbids_fork = forbids_fork  # why each standby must


class Observer:
    def __init__(self) -> None:
        self.began = time.time_ns()
        self.streams = Streams()
        self.notes = new_file()
        self.environment = Environment()
        self.command_line = CommandLine()
        self.entropy = Entropy()
        self.files = Files()
        self.read = Variables()
        self.read_later = Variables()
        self.litter: list[str] = []  # temporary files and folders that exit would remove
        self.exit_function = ""  # a library that has called Py_AtExit
        self.seconds = 0.0
        self.stop = ""
        for path in start_up_files():
            self.read.add_mentioned(path)
        self.files.add([*start_up_files(), *loaded_files(list(sys.modules)), *sys.path, sys.prefix + "/pyvenv.cfg"],
                       map(os.path.abspath, sys.path), self.began)
        self.files.modules_sought.update(("sitecustomize", "usercustomize", *sys.modules))

    def find_spec(self, name: str, *_: object) -> None:
        """As a finder on sys.meta_path, this hears of the modules that are not found, too."""
        self.files.modules_sought.add(name)
        if name == STARTS_MPI:
            self.stop = "starts MPI"
            raise SystemExit

    def hear(self, event: str, arguments: tuple[object, ...]) -> None:
        frame = sys._getframe().f_back
        if event == "entropy" and isinstance(arguments[0], bytes):
            self.entropy.hear(frame, arguments[0])
        elif event in ("tempfile.mkdtemp", "tempfile.mkstemp") and isinstance(arguments[0], str):
            # Before it exists, so that the batch can remove it however this process ends.
            self.litter.append(os.path.abspath(arguments[0]))
            replace_file(files()[2], "\0".join(self.litter) + "\0")
        elif event == "exec" and frame and frame.f_code.co_filename.startswith("<frozen importlib"):
            if is_own(path := getattr(arguments[0], "co_filename")) and not path.startswith("<"):
                self.stop = f"runs the project's own {path}"
                raise SystemExit

    def execute(self, step: Step) -> None:
        """A warning's filter goes by the importer's name."""
        code = compile(step.source, "<gpufast step>", "exec", dont_inherit=True)
        scope = {"__name__": step.importer, "__builtins__": sys.modules["builtins"], "os": os, "sys": sys}
        pid, began = os.getpid(), time.monotonic()
        sys.meta_path.insert(0, self)
        listen(self.hear)
        watch(self.notes)
        try:
            exec(code, scope)
        except BaseException as error:
            self.stop = self.stop or f"raises {type(error).__name__}"
        if os.getpid() != pid:
            os._exit(0)
        watch(-1)
        listen(None)
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        self.seconds += time.monotonic() - began

    def take_notes(self) -> dict[str, set[tuple[str, str]]]:
        """Gives, for each kind, what was named and by which library."""
        fields = os.fsdecode(os.pread(self.notes, os.fstat(self.notes).st_size, 0)).split("\0")
        os.ftruncate(self.notes, 0)
        notes: dict[str, set[tuple[str, str]]] = {kind: set() for kind in KINDS}
        for kind, text, library in zip(*[iter(fields)] * 3):
            notes[kind].add((text, library))
        return notes

    def digest_notes(self, read: Variables) -> None:
        notes = self.take_notes()
        read.names.update(name for name, _ in notes[VARIABLE])
        for _, library in notes[ENVIRON]:
            if library and not is_standard(library) and "libpython" not in library:
                read.add_mentioned(library)
        for path, library in notes[LOOKED] | notes[WROTE]:
            self.stop = self.stop or DEVICES.get(path, "")
            if path in ("/dev/urandom", "/dev/random"):
                self.entropy.hear_native(library, path)
        for source, library in notes[ENTROPY]:
            self.entropy.hear_native(library, source)
        self.exit_function = max([self.exit_function, *(os.path.basename(name) or "?" for _, name in notes[AT_EXIT])])
        self.files.written.update(path for path, _ in notes[WROTE])
        self.files.add((path for path, _ in notes[LOOKED]), (path for path, _ in notes[LISTED]), self.began)

    def run(self, step: Step) -> Verdict:
        before, modules, path = process_state(), set(sys.modules), sys.path[:]
        variables_before = table_of(variables())
        read = TracedVariables.read = Variables()
        self.entropy.begin_step()
        self.execute(step)
        self.digest_notes(read)
        self.read.add(read)
        if step.is_later:
            self.read_later.add(read)
        if process_state() != before:
            gc.collect()
        written = set(map(os.fsdecode, differing(variables_before, table_of(variables()))))
        self.litter = list(filter(os.path.lexists, self.litter))
        troubles = (
            self.stop, self.streams.trouble(),
            "reads sys.argv" if self.command_line.was_read() else "",
            "changes sys.path" if sys.path[:len(path)] != path else "",
            *(f"sets {name}, which the script uses before it" for name in written & step.variables_seen),
            *(change for change, now in process_state().items() if now != before[change]),
        )
        if any(troubles):
            return Verdict(next(filter(None, troubles)))
        return Verdict("", self.entropy.trouble([name for name in sys.modules if name not in modules])
                       or ("makes a temporary file or folder" if self.litter else "")
                       or ("" if threads_survive_fork() else "leaves a thread that a fork would lose"))

    def close(self) -> None:
        watch(-2)
        os.close(self.notes)
