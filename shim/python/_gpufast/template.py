"""The life of a Python template and of its standbys, up to the script's first statement."""

import atexit
import os
import sys
import time

from . import host
from .entropy import reseed
from .finish import Freezer
from .harmless import Scope
from .inputs import Main, contents, signature, start_up_files, table_of
from .later import VARIES, Learned, Learner, digest, replace_file
from .libraries import TOOLS
from .observer import DRIVER, Observer, Verdict
from .scan import PATH, STARTED_WITH, Scan, Step, is_own_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from .inputs import Calls

CAUSE_FORMAT = "gpufast-cause 1"
EXIT_SHARE = 0.15  # what the collector takes at exit, of the imports' time


def leave_cause(name: str, detail: str) -> None:
    """For gpufast doctor."""
    replace_file(host.files()[1], f"{CAUSE_FORMAT}\n{name} {detail}\n")


def decline(why: str) -> NoReturn:
    leave_cause("python-unfit", why)
    host.quit("python-unfit", os.fsencode(why))


def why_unfit(target: str, scan: Scan) -> str:
    tools = TOOLS & {os.path.basename(target).partition(".")[0] if "/bin/" in target or "/" not in target else "",
                     *(step.module().partition(".")[0] for step in scan.steps if "db" not in step.module()),
                     *sys.modules}
    if tools or sys.gettrace() or sys.getprofile():
        return f"it runs under {min(tools, default='a tracer')}"
    if sys.flags.inspect or sys.flags.verbose or "importtime" in sys._xoptions or os.getenv("PYTHONPROFILEIMPORTTIME"):
        return "-i, -v and -X importtime show the interpreter's start"
    return next((f"{path} may print" for path in start_up_files() if "customize" in path
                 and any(word in contents(path) for word in (b"print(", b".write("))), "")


class Template:
    def __init__(self, event: str, target: str) -> None:
        PATH.extend(sys.path)
        STARTED_WITH.update(sys.modules)
        self.event, self.target = event, target
        Main.script = target if event == "cpython.run_file" else ""
        self.scan = Scan(event, target)
        if why := why_unfit(target, self.scan):
            decline(why)
        self.observer = Observer()
        if why := self.observer.streams.trouble():
            decline(f"the interpreter's start {why}")
        self.freezer = Freezer()
        self.learner: Learner | None = None
        self.stop = ""  # the step that must be left to the script
        self.why_no_fork = ""
        self.own_steps: list[Step] = []  # those that each standby does for itself
        self.later_tried: set[str] = set()
        self.later_done = False
        self.learned_at: object = None
        atexit.register(self.finish)  # the first, so it runs last

    def finish(self) -> None:
        if self.learner:
            self.observer.wanted.listener = None
            self.learner.finish()
            self.freezer.finish()

    def attempt(self, step: Step) -> Verdict:
        verdict = self.observer.run(step)
        self.later_done |= step.is_later
        if step.is_later and not self.later_is_safe(self.scan, Learned().changes):
            return Verdict("reads a variable that runs change")
        return verdict

    def trial(self, steps: list[Step]) -> list[str] | None:
        """An import cannot be undone, so a child tries it. If all is well, that carries on as the
        template, and gets None. The parent gets how many steps passed, and the two reasons."""
        reader, writer = os.pipe()
        if child := host.fork():
            os.close(writer)
            answer = os.fsdecode(os.read(reader, 4096)).split("\0")
            os.close(reader)
            if answer == ["done"]:
                os._exit(0)
            os.killpg(child, 9)
            ended = "calls cuInit" if self.observer.take_notes()[DRIVER] else "ends the interpreter"
            self.observer.streams.close()
            self.observer.streams.__init__()  # type: ignore[misc]
            return answer if len(answer) == 3 else ["0", ended, ""]
        os.close(reader)
        verdict = self.attempt(steps[0])
        if not verdict.stops and not verdict.forbids_fork:
            host.take_over()
            os.write(writer, b"done")
            os.close(writer)
            return None
        passed, why_no_fork = 0, verdict.forbids_fork
        while not verdict.stops and (passed := passed + 1) < len(steps):
            verdict = self.attempt(steps[passed])
        os.write(writer, os.fsencode(f"{passed}\0{verdict.stops}\0{why_no_fork}")[:4096])
        os._exit(0)

    def advance(self, steps: list[Step]) -> None:
        self.freezer.pause()
        for index, step in enumerate(steps):
            answer = self.trial(self.own_steps + steps[index:])
            if answer is None:
                continue
            passed = int(answer[0]) - len(self.own_steps)
            self.own_steps += steps[index:index + max(passed, 0)]
            if answer[2] and not self.why_no_fork:
                self.why_no_fork = f"{step.place}: `{step.source}` {answer[2]}, so each standby imports for itself"
            failed = steps[index + passed] if answer[1] and passed >= 0 else None
            if failed and not failed.is_later:
                self.stop = f"{failed.place}: `{failed.source}` {answer[1]}"
            if self.own_steps or not step.is_later:
                break
        self.freezer.freeze()

    def later_is_safe(self, scan: Scan, changes: dict[str, str]) -> bool:
        """Whether no run has changed what the later imports go by, or has only as the template has."""
        variables = self.observer.environment.python_table()
        return not scan.may_change_surroundings() and all(
            change.startswith("$") and (not self.observer.read_later.has(change[1:]) or (
                value != VARIES and value == digest(variables.get(os.fsencode(change[1:])))))
            for change, value in changes.items())

    def later_steps(self) -> list[Step]:
        self.learned_at = signature(os.fsdecode(host.files()[0]))
        learned = Learned()
        if self.stop or self.scan.imports_left(False) or not self.later_is_safe(self.scan, learned.changes):
            return []
        packages = {*sys.modules, *(step.module().partition(".")[0] for step in self.own_steps)}
        steps = [Step(f"import {name}", f"{package}, later", Scope("<string>", package, ""))
                 for name, package in learned.sure.items()
                 if package in packages and name not in self.later_tried and name not in sys.modules
                 and name.replace(".", "").isidentifier() and not is_own_module(name)]
        for step in steps:
            step.is_later = True
            self.later_tried.add(step.module())
        return steps

    def has_news(self) -> bool:
        return signature(os.fsdecode(host.files()[0])) != self.learned_at

    def cause(self, scan: Scan) -> tuple[str, str]:
        """Its name in causes.def, and the detail."""
        left = scan.imports_left(True) if scan.stop else []
        if self.stop or left:
            return "imports-stopped", self.stop or f"{scan.stop} comes before the import of {left[0]}"
        return "imports-ahead", self.why_no_fork or f"{len(sys.modules) - len(STARTED_WITH)} modules"

    def run(self) -> None:
        """Returns in each new standby."""
        named = os.fsdecode(host.named_imports()).replace(",", " ").split()
        self.advance(self.scan.steps)
        if not self.stop:
            main = Scope("<string>", "__main__", "")
            self.advance([Step(f"import {name}", "GPUFAST_IMPORTS", main) for name in named])
        while True:
            self.advance(self.later_steps())
            leave_cause(*self.cause(self.scan))
            if host.serve(self.has_news):
                return

    def difference(self, scan: Scan, arguments: list[bytes], variables: dict[bytes, bytes]) -> tuple[str, str]:
        if not self.observer.command_line.suits(arguments):
            return "differs", "python_command"
        if any(word.startswith(b"--cov") for word in arguments) and "pytest" in self.target:
            return "python-unfit", "it runs under coverage"
        if [step.key() for step in scan.steps] != [step.key() for step in self.scan.steps]:
            return "stale", "the leading imports"
        if any(done.patches and step.follows_calls for done, step in zip(self.scan.steps, scan.steps)):
            return "stale", "what comes before the leading imports"
        if self.later_done and not self.later_is_safe(scan, Learned().changes):
            return "stale", "what its libraries import later"
        if variable := self.observer.environment.difference(variables, self.observer.read):
            return "variable-read", variable
        changed = self.observer.files.difference()
        return "stale" if changed else "", changed

    def stand_by(self) -> Calls:
        """Gives what is left to do once this process has the launch's attributes."""
        observer = self.observer
        reseed()
        if self.own_steps:
            observer.notes = host.new_file()  # those of the template are shared with other standbys
            observer.streams.__init__()  # type: ignore[misc]
            self.freezer.pause()
            for step in self.own_steps:
                if why := self.attempt(step).stops:
                    host.quit("python-unfit", os.fsencode(f"{step.place}: `{step.source}` {why}"))
            self.freezer.freeze()
        host.watch(-2)
        with_driver = not Scan(self.event, self.target).may_choose_card()
        host.park(with_driver)
        while True:
            arguments, entries = host.await_job()
            scan, variables = Scan(self.event, self.target), table_of(entries)
            cause, detail = self.difference(scan, arguments, variables)
            if not cause and with_driver and scan.may_choose_card():
                host.quit("outdated", b"")
            if not cause:
                return self.take(scan, arguments, variables)
            host.refuse(cause, os.fsencode(detail))

    def take(self, scan: Scan, arguments: list[bytes], variables: dict[bytes, bytes]) -> Calls:
        observer = self.observer
        self.freezer.must_thaw = self.freezer.must_thaw or observer.exit_function
        share = 1 + (0 if self.freezer.must_thaw else EXIT_SHARE)
        cause, detail = self.cause(scan)
        detail += f"; its exit stays slow, for {self.freezer.must_thaw}" if self.freezer.must_thaw else ""
        host.record(cause, os.fsencode(detail), observer.seconds * share)
        observer.command_line.take(arguments)
        if logging := sys.modules.get("logging"):  # for %(relativeCreated)d
            setattr(logging, "_startTime", time.time_ns() if type(logging._startTime) is int else time.time())
        self.learner = Learner()
        if self.later_done:
            self.learner.depends_on = lambda change: change[0] != "$" or observer.read_later.has(change[1:])
            observer.wanted.listener = self.learner.meet_import
        calls = observer.environment.take(variables)
        # A buffer remembers its file's position.
        calls += [(stream.buffer.tell, ()) for stream in (sys.stdin, sys.stdout, sys.stderr) if stream.seekable()]
        calls += [(os.unlink, (host.files()[2],))] if observer.temporaries else []
        return [*calls, (self.begin, ())]

    def begin(self) -> None:
        self.freezer.note_inherited()
        host.listen(self.learner.hear if self.learner else None)


def serve(event: str, target: str) -> Calls:
    template = Template(event, target)
    template.run()
    return template.stand_by()
