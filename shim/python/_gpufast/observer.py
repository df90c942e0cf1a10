"""Runs one step, and says whether it may be done ahead."""

import gc
import os
import sys
import time
from signal import SIG_SETMASK, pthread_sigmask

from .effects import patchable, process_state, shared_memory, threads_survive_fork
from .entropy import Entropy
from .host import files, listen, new_file, variables, watch
from .inputs import (CommandLine, Environment, Files, Main, TracedVariables, Variables, differing, loaded_files,
                     start_up_files, table_of)
from .later import replace_file
from .libraries import MACHINE_QUERIES, STARTS_MPI
from .origins import is_own, is_standard
from .scan import Step
from .stacks import StackWalks
from .streams import Streams
from .wanted import Wanted

# The kinds of watch.c's notes.
VARIABLE, LOOKED, LISTED, WROTE, ENTROPY, ENVIRON, AT_EXIT, DRIVER = KINDS = "v", "l", "f", "w", "e", "x", "a", "d"
DEVICES = {"/proc/self/cmdline": "reads sys.argv", "/proc/self/environ": "reads /proc/self/environ",
           "/dev/tty": "opens the terminal", "/proc/self/comm": "reads the process's name",
           **{f"/proc/self/fd/{standard}": "looks at a standard stream's file" for standard in range(3)}}


def asks_about_machine(command: object) -> bool:
    """Any other command might answer each run differently, or be meant to run for each."""
    words = [word for part in (command if isinstance(command, (list, tuple)) else [command])
             for word in os.fsdecode(part).split()]
    words = words[2:] if words[:2] == ["/bin/sh", "-c"] else words
    return bool(words) and (os.path.basename(words[0]) in MACHINE_QUERIES or words[1:] in (["--version"], ["version"]))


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
        self.wanted = Wanted()
        self.walks = StackWalks()
        self.temporaries: list[str] = []  # files and folders that exit would remove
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
        elif event == "look" and isinstance(arguments[0], bytes):
            self.walks.hear(frame, os.fsdecode(arguments[0]))
        elif event == "getpid":
            self.entropy.hear_pid(frame)
        elif event == "time":
            self.entropy.hear_time(frame)
        elif event == "getppid":
            self.stop = "asks for its parent's process ID"
        elif event in ("subprocess.Popen", "os.system") and not asks_about_machine(arguments[event != "os.system"]):
            self.stop = f"runs the command {arguments[event != 'os.system']!r:.60}"
            raise SystemExit
        elif event in ("tempfile.mkdtemp", "tempfile.mkstemp") and isinstance(arguments[0], str):
            # Before it exists, so that the batch can remove it however this process ends.
            self.temporaries.append(os.path.abspath(arguments[0]))
            replace_file(files()[2], "\0".join(self.temporaries) + "\0")
        elif event == "exec" and frame and frame.f_code.co_filename.startswith("<frozen importlib"):
            if is_own(path := getattr(arguments[0], "co_filename")) and not path.startswith("<"):
                self.stop = f"runs the project's own {path}"
                raise SystemExit

    def execute(self, step: Step, loaded: set[str]) -> None:
        """A warning's filter goes by the importer's name, and an import may look for the importer's file."""
        code = compile(step.source, step.importer.path, "exec", dont_inherit=True)
        scope = {"__name__": step.importer.module, "__builtins__": sys.modules["builtins"], "os": os, "sys": sys}
        scope.update({} if step.importer.path.startswith("<") else {"__file__": step.importer.path})
        pid, began = os.getpid(), time.monotonic()
        blocked = pthread_sigmask(SIG_SETMASK, ())  # the threads and commands that it starts inherit this
        sys.modules["__main__"].__class__ = Main
        sys.meta_path.insert(0, self)
        listen(self.hear)
        watch(self.notes)
        try:
            exec(code, scope)
            gc.collect(0)  # frozen garbage is never finalised, and a dropped class would stay in __subclasses__()
            if step.is_later:
                self.wanted.add(step.module(), [name for name in sys.modules if name not in loaded])
        except BaseException as error:
            self.stop = self.stop or f"raises {type(error).__name__}"
        watch(-1)
        listen(None)
        if os.getpid() != pid:
            os._exit(0)
        object.__setattr__(sys.modules["__main__"], "__class__", type(sys))
        self.stop = self.walks.end_step() or self.stop
        if pthread_sigmask(SIG_SETMASK, blocked):
            self.stop = "blocks a signal"
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        self.seconds += time.monotonic() - began

    def take_notes(self) -> dict[str, set[tuple[str, str]]]:
        """Gives, for each kind, what was named and by which library."""
        fields = os.fsdecode(os.pread(self.notes, os.fstat(self.notes).st_size, 0)).split("\0")
        os.ftruncate(self.notes, 0)
        notes: dict[str, set[tuple[str, str]]] = {kind: set() for kind in KINDS}
        for kind, text, library in zip(*[iter(fields)] * 3):
            if kind != LOOKED or not self.walks.explains(text):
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
        shared, unpatched = shared_memory(), patchable()
        variables_before = table_of(variables())
        read = TracedVariables.read = Variables()
        self.entropy.begin_step()
        self.execute(step, modules)
        self.digest_notes(read)
        self.read.add(read)
        if step.is_later:
            self.read_later.add(read)
        if process_state() != before:
            gc.collect()
        written = set(map(os.fsdecode, differing(variables_before, table_of(variables()))))
        self.temporaries = list(filter(os.path.lexists, self.temporaries))
        patched = patchable()
        step.patches = next((name for name, value in unpatched.items() if patched.get(name) is not value), "")
        troubles = (
            self.stop, self.streams.trouble(),
            "reads sys.argv" if self.command_line.was_read() else "",
            f"uses __main__.{Main.used}" if Main.used else "",
            f"replaces {step.patches}, which the script may use first" if step.patches and step.follows_calls else "",
            "changes sys.path" if sys.path[:len(path)] != path else "",
            *(f"sets {name}, which the script uses before it" for name in written & step.variables_seen),
            *(change for change, now in process_state().items() if now != before[change]),
        )
        if any(troubles):
            return Verdict(next(filter(None, troubles)))
        return Verdict("", self.entropy.trouble([name for name in sys.modules if name not in modules])
                       or ("makes a temporary file or folder" if self.temporaries else "")
                       or ("maps shared memory" if shared_memory() - shared else "")
                       or ("" if threads_survive_fork() else "leaves a thread that a fork would lose"))
