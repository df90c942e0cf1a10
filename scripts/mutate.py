#!/usr/bin/env python3
"""Plants seeded one-line faults in a copy of the tree, and lists those that no test catches.

One build with a probe on each chosen line shows which tests reach it. Each fault then meets only
those, the quickest first. A fault may send any signal or remove any file, so the tests run under
bubblewrap, with their own processes and with nothing to write but an empty /tmp. A fault may also
fork or allocate without end, so each sandbox has a bounded /tmp and a bounded number of processes, and
is killed once its processes hold too much memory.
"""

import argparse
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from threading import Thread

SOURCES = ["common/policy/**/*.c", "shim/exit/*.c", "common/profile/*.c", "shim/learn/*.c", "shim/standby/**/*.c",
           "shim/kernels/*.c", "shim/copies/*.c", "shim/core/turns.c",
           "cli/batch/server.c", "shim/python/*.c", "shim/python/_gpufast/*.py"]
# These need other builds, or a quiet machine, or take long.
LEFT_OUT = re.compile("^(aarch64|install|mpi|ab|scenarios|timed)/|^alone/(?!.*(standby|helper))|sanitizers|"
                      "each_version|a_thousand|many_records")
ALONE = {path.stem for path in Path("tests/cases/alone").glob("*.sh")}
BOUNDS = {" < ": " <= ", " <= ": " < ", " > ": " >= ", " >= ": " > ", " == ": " != ", " != ": " == "}
LESSER = re.compile(r"(\S+) [<>] (\S+) \? \1 : \2")  # with <= it gives the same
# A probe makes a file whose name is that of cached bytecode. The guard would take any other for an effect.
PROBE_HEADER = """#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#define PROBE(n) ({ static char done, path[40]; int saved = errno; \\
    if (!done++) sprintf(path, "/tmp/__pycache__/%d.pyc", n), mkdir(path, 0777); done = 1; errno = saved; })
"""
WORKERS = 2 * (os.cpu_count() or 1)
# For each sandbox. All of them together may take half of the machine's memory.
MOST_PROCESSES = 400
MOST_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2 // WORKERS


@dataclass(frozen=True)
class Fault:
    path: Path
    line: int
    faulty: str
    probed: str  # the sound line, with PROBE in it


def compiles(lines: list[str]) -> bool:
    try:
        compile("\n".join(lines), "", "exec")
    except SyntaxError:
        return False
    return True


def faults_in(path: Path) -> Iterator[Fault]:
    """A negated condition, a changed bound, or a dropped call."""
    is_c = path.suffix == ".c"
    lines = path.read_text().split("\n")
    for number, line in enumerate(lines):
        begins_statement = not is_c or re.search(r"([;{}):]|\*/|else|^)$", lines[number - 1])
        condition = re.fullmatch(r"( +(?:\} )?(?:else )?if \()(.*)(\)(?: \{)?)" if is_c
                                 else r"( +(?:el)?if )(.*?)(:(?:  #.*)?)", line)
        result = re.fullmatch(r"( +return )(.*)(;)" if is_c else r"( +return )(.*)()", line)
        call = re.fullmatch(r"( +)((?!if |for |while |return)[a-z][\w.]*\(.*\))(;?)", line)
        found = condition or result or call
        if not found or not begins_statement or found[2].count("(") != found[2].count(")"):
            continue
        start, middle, end = found.groups()
        if is_c != bool(end) and call or lines[number - 1].endswith((",", "(")):
            continue
        probed = f"{start}PROBE, {middle}{end}" if is_c else f"{start}PROBE or ({middle}){end}"
        if not is_c and not compiles([*lines[:number], probed, *lines[number + 1:]]):
            continue
        if condition:
            yield Fault(path, number, f"{start}{'!' if is_c else 'not '}({middle}){end}", probed)
        elif call:
            yield Fault(path, number, start + ("(void)0;" if is_c else "pass"), probed)
        bound = next((bound for bound in BOUNDS if bound in middle), None)
        if bound and not call and not LESSER.search(middle):
            yield Fault(path, number, start + middle.replace(bound, BOUNDS[bound], 1) + end, probed)


def for_each(action: Callable[[str], None], tests: list[str]) -> None:
    with ThreadPoolExecutor(WORKERS) as pool:
        list(pool.map(action, (test for test in tests if test not in ALONE)))
    for test in ALONE.intersection(tests):
        action(test)


class Tree:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.sound: dict[Path, list[str]] = {}
        shutil.rmtree(folder, ignore_errors=True)
        for name in subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], text=True).splitlines():
            if Path(name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(name, folder / name)

    def build(self, lines: dict[tuple[Path, int], str], paths: set[Path]) -> bool:
        for path in paths:
            sound = self.sound.setdefault(path, (self.folder / path).read_text().split("\n"))
            text = "\n".join(lines.get((path, number), line) for number, line in enumerate(sound))
            text = (PROBE_HEADER if "PROBE(" in text else "") + text
            if text != (self.folder / path).read_text():
                (self.folder / path).write_text(text)
        return not subprocess.run(["make", "-s", f"-j{WORKERS}", "CFLAGS=-O1 -w", "all", "fixtures", "build/run-tests"],
                                  cwd=self.folder, capture_output=True).returncode

    def start(self, test: str, seconds: float) -> "subprocess.Popen[bytes]":
        hits = self.folder / "hits" / test
        hits.mkdir(parents=True, exist_ok=True)
        test_process = subprocess.Popen(
            ["timeout", str(seconds), "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--size",
             str(MOST_BYTES // 4), "--tmpfs", "/tmp", "--bind", hits, "/tmp/__pycache__", "--unshare-pid",
             "--as-pid-1", "--die-with-parent", "--new-session", "--unshare-user", "--cap-add", "ALL",
             "bash", "-c", 'build/run-tests build "$0"; exit $?', test],
            cwd=self.folder, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        Thread(target=watch, args=[test_process], daemon=True).start()
        return test_process

    def time_of(self, test: str) -> float | None:
        began = time.monotonic()
        return None if self.start(test, 120).wait() else time.monotonic() - began

    def first_to_fail(self, tests: dict[str, float]) -> str | None:
        started: list[subprocess.Popen[bytes]] = []
        failed: list[str] = []

        def run(test: str) -> None:
            if not failed:
                started.append(process := self.start(test, 3 * tests[test] + 10))
                if process.wait() and not failed and self.start(test, 3 * tests[test] + 10).wait():  # not by chance
                    failed.append(test)
                    for other in started:
                        stop(other)

        for_each(run, sorted(tests, key=tests.__getitem__))
        return failed[0] if failed else None


def stop(test: "subprocess.Popen[bytes]") -> None:
    """A sandbox that is still starting would outlive SIGTERM, which the first process of a PID namespace ignores."""
    if test.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(test.pid, signal.SIGKILL)


def sizes_in_tree(pid: str) -> Iterator[int]:
    """Yields the anonymous memory of the process and of each descendant, in bytes."""
    with suppress(OSError):
        resident, of_files = map(int, Path(f"/proc/{pid}/statm").read_text().split()[1:3])
        yield (resident - of_files) * os.sysconf("SC_PAGE_SIZE")
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from sizes_in_tree(child)


def watch(test: "subprocess.Popen[bytes]") -> None:
    """RLIMIT_NPROC does not bind root, and RLIMIT_AS turns standbys off, so the limits are kept from outside."""
    while test.returncode is None:
        sizes = list(islice(sizes_in_tree(str(test.pid)), MOST_PROCESSES))
        if len(sizes) == MOST_PROCESSES or sum(sizes) > MOST_BYTES:
            stop(test)
        time.sleep(0.1)


def probe(fault: Fault, number: int) -> str:
    posix = "__import__('posix')"
    in_python = f"{posix}.close({posix}.open('/tmp/__pycache__/{number}.pyc', 65))"
    return fault.probed.replace("PROBE", f"PROBE({number})" if fault.path.suffix == ".c" else in_python)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", type=int, nargs="+", metavar="NUMBER", help="plant only these of them")
    options = parser.parse_args()
    every = [fault for pattern in SOURCES for path in sorted(Path().glob(pattern)) for fault in faults_in(path)]
    # A fault's place in the order goes by its text, so that most of the choice outlasts an edit.
    every.sort(key=lambda fault: random.Random(f"{options.seed} {fault.path} {fault.faulty} {fault.probed}").random())
    chosen = list({(fault.path, fault.line): fault for fault in every}.values())[:options.count]
    paths = {fault.path for fault in chosen}
    tree = Tree(Path("build/mutate"))
    if not tree.build({(fault.path, fault.line): probe(fault, number) for number, fault in enumerate(chosen)}, paths):
        sys.exit(f"the tree in {tree.folder} does not build with its probes")

    tests = [path.stem for path in Path("tests/cases").glob("*/*.sh")
             if not LEFT_OUT.search(f"{path.parent.name}/{path.name}")]
    tests += [path.name for path in Path("tests/parts").glob("*.c")]
    times: dict[str, float | None] = {}
    for_each(lambda test: times.update({test: tree.time_of(test)}), tests)
    print("left out, since they fail without a fault:", *(test for test in tests if not times[test]), flush=True)
    reaching = [{test: seconds for test, seconds in times.items()
                 if seconds and (tree.folder / "hits" / test / f"{number}.pyc").exists()}
                for number in range(len(chosen))]

    caught = planted = 0
    for number in options.only or range(len(chosen)):
        fault = chosen[number]
        if not tree.build({(fault.path, fault.line): fault.faulty}, paths):
            continue
        test = tree.first_to_fail(reaching[number])
        planted += 1
        caught += bool(test)
        print(f"{number} {fault.path}:{fault.line + 1}: " + (f"caught by {test}" if test else (
            f"SURVIVED {len(reaching[number])} tests: {fault.faulty.strip()}"
            f"  in place of  {tree.sound[fault.path][fault.line].strip()}")), flush=True)
    print(f"{caught} of {planted} faults were caught")
    sys.exit(caught < 0.9 * planted)


if __name__ == "__main__":
    main()
