"""What an import may do to its process, and a template could not pass on to a run."""

import gc
import os
import signal
import sys
import time

from .host import fork
from .inputs import contents
from .libraries import FORK_SAFE_THREAD, PLAIN_EXCEPTHOOKS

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
            signal.getsignal(signal.SIGINT),
            [int(status[field], 16) & ~GLIBCS_SIGNALS for field in (b"SigCgt", b"SigIgn")]),
        "sets a timer": ([signal.getitimer(timer) for timer in range(3)], contents("/proc/self/timers")),
        "changes the collector's thresholds": gc.get_threshold(),
        "changes the folder": os.getcwd(),
        "sets a tracer": (sys.gettrace(), sys.getprofile()),
        "changes the process's settings": (
            contents("/proc/self/limits"), os.sched_getaffinity(0), os.getpriority(os.PRIO_PROCESS, 0),
            os.getpgrp(), [status.get(field) for field in (b"Name", b"Umask", b"Uid", b"NoNewPrivs", b"Seccomp")]),
    }


def shared_memory() -> set[bytes]:
    """A fork does not copy it, so a lock or a counter in it would be one for all runs."""
    return {line for line in contents("/proc/self/maps").splitlines() if b" rw-s " in line}


def patchable() -> dict[str, object]:
    """What the statements that the scan passes over rely on. They run after the imports that follow them."""
    owners: list[object] = [sys.modules["builtins"]]
    if argparse := sys.modules.get("argparse"):
        owners += [argparse, *(value for value in vars(argparse).values() if type(value) is type)]
    found = {f"{getattr(owner, '__name__')}.{name}": value for owner in owners for name, value in vars(owner).items()}
    if logging := sys.modules.get("logging"):
        found["the class of loggers"] = logging.getLoggerClass()
    is_plain = str(getattr(sys.excepthook, "__module__", "")).startswith(PLAIN_EXCEPTHOOKS)
    return {**found, "sys.excepthook": sys.__excepthook__ if is_plain else sys.excepthook}
