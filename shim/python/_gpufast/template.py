"""A Python template: it forks standbys, and grows by the imports that runs send it.

Each new import is tried in a fork. If runs may do without it, that fork replaces the template. If a run
would have to ask for it, the fork becomes a template of its own, a *branch*, and this one stays for the
scripts that import less.
"""

import marshal
import os
import sys
import time

from . import describe_error, host
from .finish import Freezer
from .shelf import Shelf
from .start import Start
from .steps import file_with
from .trial import Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .steps import Step

    # The run's pid, its steps so far, and the ids of the branches that have sent it back.
    Request = tuple[int, list[Step], tuple[int, ...]]

LONGEST_TRIAL = 120  # seconds
MOST_REFUSALS = 3  # the first run of a library may make caches, which a template may not
MOST_BRANCHES = 4  # for one import, whose runs differ in a variable, say
MOST_REBUILDS, REBUILDS_SPAN = 10, 300  # so many branches for one import in so many seconds, if they keep exiting


class Attempt:
    """A trial that is under way, as its template sees it."""

    def __init__(self, pid: int, socket: int, request: Request, module: str) -> None:
        self.pid, self.socket, self.request, self.module = pid, socket, request, module
        self.began = time.monotonic()
        os.set_blocking(socket, False)

    def verdict(self) -> tuple[str, str] | None:
        try:
            word, _, rest = os.fsdecode(os.read(self.socket, 4096)).partition(" ")
        except BlockingIOError:
            is_late = time.monotonic() - self.began > LONGEST_TRIAL
            return ("refused", f"{self.module} takes over {LONGEST_TRIAL} s") if is_late else None
        except OSError:
            word = ""
        return (word, rest) if word else ("refused", f"{self.module} ends the interpreter")


class Template:
    def __init__(self) -> None:
        self.start = Start()
        self.freezer = Freezer()
        self.shelf: Shelf | None = None
        self.id, self.parent = os.getpid(), 0
        self.has = self.needs = 0  # sets of libraries
        self.requests: dict[int, Request] = {}  # the latest of each run
        self.attempt: Attempt | None = None
        self.branches: dict[str, list[int]] = {}  # their ids, by the import that made them
        self.branched_at: dict[str, list[float]] = {}
        self.refusals: dict[str, set[int]] = {}  # the runs for which each import was tried in vain

    def serve(self) -> "Template":
        """Returns in each new standby."""
        while True:
            while self.requests and not self.attempt:
                self.consider(self.requests.pop(next(iter(self.requests))))
            firm = sum(len(part.modules) for part in self.shelf.parts if part.is_firm) if self.shelf else 0
            importing = host.library_of(self.attempt.module or self.attempt.request[1][-1][0]) if self.attempt else 0
            host.describe(self.id, self.has, self.needs, importing, firm)
            news = host.serve(self.attempt.socket if self.attempt else -1)
            if news is None:
                return self
            if news[0] >= 0:
                self.receive(*news)
            if self.attempt and (verdict := self.attempt.verdict()):
                self.conclude(self.attempt, *verdict)

    def receive(self, file: int, addressee: int) -> None:
        request: Request = marshal.loads(os.pread(file, os.fstat(file).st_size, 0))
        os.close(file)
        for ids in self.branches.values():
            ids[:] = [each for each in ids if each != addressee]  # the server has returned it: that branch is gone
        self.queue(request)

    def queue(self, request: Request) -> None:
        """A run's later request replaces its earlier one. A shorter one, from Steps.send_core, is kept beside it."""
        key = request[0] if len(request[1]) >= len(self.requests.get(request[0], (0, []))[1]) else -request[0]
        self.requests[key] = request

    @staticmethod
    def send(addressee: int, request: Request) -> None:
        file = file_with(request)
        host.pass_imports(addressee, file)
        os.close(file)

    def consider(self, request: Request) -> None:
        """Finds the run's first import that this template lacks. Passes the request to a branch that has that import,
        or else forks a trial for it."""
        run, steps, tried = request
        steps = [step for step in steps if not self.is_refused(step[0], run)]
        known = {*self.shelf.part_of, *self.shelf.older} if self.shelf else set(sys.modules)
        new = next((index for index, (module, _) in enumerate(steps) if module not in known), len(steps))
        module = steps[new][0] if new < len(steps) else ""
        if branch := next((each for each in reversed(self.branches.get(module, ())) if each not in tried), 0):
            self.send(branch, (run, request[1], (*tried, branch)))
        elif len(self.branches.get(module, ())) >= MOST_BRANCHES or sum(
                time.monotonic() - then < REBUILDS_SPAN for then in self.branched_at.get(module, ())) >= MOST_REBUILDS:
            host.log(f"{module} has had too many templates lately".encode())
        elif steps and (module or self.shelf):
            pid, socket = host.fork()
            if pid:
                self.attempt = Attempt(pid, socket, request, module)
            else:
                self.be_trial(socket, request, steps[:new + 1])

    def is_refused(self, module: str, run: int) -> bool:
        return any(run in runs or len(runs) >= MOST_REFUSALS for name, runs in self.refusals.items()
                   if f"{module}.".startswith(name + "."))

    def be_trial(self, socket: int, request: Request, steps: list[Step]) -> None:
        """Returns as a template, if the import has passed."""
        try:
            if changed := self.start.changed_file():
                os.write(socket, os.fsencode(f"stale {changed}"))
                os._exit(0)
            began = time.monotonic()
            self.shelf = self.shelf or self.start.new_shelf()
            trial = Trial(self.shelf, socket)
            parts = trial.run(steps)
            if not parts:
                trial.end("same")
            del trial
            self.freezer.freeze()
        except Exception:
            host.log(os.fsencode(describe_error()))
            host.refuse_import(b"meets an error of gpufast's")
        library = host.library_of(steps[-1][0])
        firm = [part.name for part in parts if part.is_firm]
        host.log(os.fsencode(f"imported {steps[-1][0]} in {time.monotonic() - began:.2f} s, as {len(parts)} parts; "
                             f"a run must ask for {firm[-8:] or 'none'}"))
        self.has |= library
        self.requests = {request[0]: request}
        if firm:
            self.id, self.parent, self.needs = os.getpid(), self.id, self.needs | library
            self.branches, self.branched_at = {}, {}
            host.branch(self.parent, self.id)
        host.take_over(False)
        os.write(socket, b"branch" if firm else b"successor")
        if not firm:
            os.read(socket, 1)  # two processes must not read the server's socket
        os.close(socket)
        host.take_over(True)

    def conclude(self, attempt: Attempt, verdict: str, detail: str) -> None:
        """Acts on a trial's last word: it replaces this template (`successor`), stays beside it (`branch`), or has
        exited, since it found nothing new (`same`), or the import is `refused`, `unsuited` or `stale`."""
        host.log(os.fsencode(f"the trial of {attempt.module or 'known imports'}: {verdict} {detail}"))
        if verdict == "successor":
            for request in self.requests.values():
                self.send(self.id, request)
            os._exit(0)
        self.attempt = None
        os.close(attempt.socket)
        if verdict == "branch":
            self.branches.setdefault(attempt.module, []).append(attempt.pid)
            self.branched_at.setdefault(attempt.module, []).append(time.monotonic())
            return
        try:
            os.killpg(attempt.pid, 9)
        except ProcessLookupError:
            pass
        if verdict in ("unsuited", "stale") and self.parent:
            self.send(self.parent, (*attempt.request[:2], (*attempt.request[2], self.id)))
        if verdict == "stale":
            host.quit("", b"")
        if verdict == "refused" and attempt.module:
            self.refusals.setdefault(attempt.module, set()).add(attempt.request[0])
            with open(host.batch_file("refused-" + attempt.module) or os.devnull, "wb") as file:
                file.write(os.fsencode(detail))
            self.requests.setdefault(attempt.request[0], attempt.request)
