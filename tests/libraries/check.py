#!/usr/bin/env python3
"""Usage: check.py [--without-renewals] BUILD PYTHON [ROW...]. Tests the rows of the table of libraries against stock.

PYTHON has the real libraries. Each row's script runs in a batch of its own, in each scenario of rows/scenario.py.
With all rows, and if all are installed, each excuse in the table must have been needed: since an act without an
excuse leaves the library to the run, the row's test would fail without it. Those whose reason begins "in other
versions" are left to conda-forge's PyTorch, the GPU suite and each_version_of_python_is_served. --without-renewals
takes each other renewal out of a copy of the shim in turn, and expects its row to fail.
"""

import difflib
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
TABLE = (HERE / "../../shim/python/libraries.txt").read_text()
ROWS = {(names.split() or ["standard"])[0]: text
        for names, text in re.findall(r"(?ms)^\[(.*?)\]$(.*?)(?=^\[|\Z)", TABLE)}
SCENARIOS = ("plain", "defaults", "logging", "replaced", "again")


class Failure(Exception):
    pass


def start(python, row, scenario, folder, stock=False):
    os.makedirs(folder, exist_ok=True)
    variables = {**os.environ, "SCENARIO": scenario, "BEGAN": str(time.time()), "GPUFAST_LOG": "debug"}
    variables.update({"GPUFAST": "off"} if stock else {})
    has_terminal = scenario == "plain" and folder == "runs"
    terminal = [sys.executable, HERE / "../cases/on_terminal.py", "99"] if has_terminal else []
    return subprocess.Popen([*terminal, python, HERE / f"rows/{row}_row.py"], cwd=folder, env=variables, text=True,
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def finish(process):
    """Returns what it has printed on both streams, and the shim's own lines."""
    out, errors = process.communicate(timeout=600)
    ours = re.findall(r"gpufast\[\d+\]: (.*)\n", errors)
    errors = re.sub(r"gpufast\[\d+\]: .*\n|(?<=pid=)\d+", "", errors)
    if process.returncode:
        raise Failure(f"status {process.returncode}:\n{errors[-2000:]}" + "\n".join(ours))
    return f"{out}\nstderr:\n{errors}", "\n".join(ours)


def await_templates():
    quiet = 0
    while quiet < 3:
        status = json.loads(subprocess.run(["gpufast", "status", "--json"], capture_output=True, check=True).stdout)
        quiet = 0 if status["importing"] else quiet + 1
        time.sleep(0.1)


def expect_served(row, ours):
    is_left = "\nleft:" in ROWS[row]
    if "imports: applied" not in ours or "standby: applied" not in ours or "cannot be given" in ours or (
            is_left and row != "tensorflow" and "the table leaves it to the run" not in ours):
        raise Failure(f"it is not served in full:\n{ours}")


def check_in_batch(python, row):
    """The template is made in another directory, under another limit, and for a pipe where one run has a terminal."""
    finish(start(python, row, "plain", "first"))
    await_templates()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft - 1, hard))
    pair = [finish(each) for each in [start(python, row, "unseeded", "runs") for _ in range(2)]]
    for _, ours in pair:
        expect_served(row, ours)
    if shared := set.intersection(*(set(text.partition("\nstderr:")[0].split("\n")) for text, _ in pair)) - {""}:
        raise Failure(f"two runs at once share {shared}")
    for scenario in SCENARIOS:
        expected, _ = finish(start(python, row, scenario, "runs", True))
        found, ours = finish(start(python, row, scenario, "runs"))
        if found != expected:
            lines = difflib.unified_diff(expected.split(), found.split(), "stock", "served", n=2, lineterm="")
            raise Failure(f"in the scenario {scenario}:\n" + " ".join(lines)[:3000] + f"\n{ours}")
        if scenario == "plain":
            expect_served(row, ours)
        print(f"  {scenario}: {re.search('imports: (.*)', ours)[1][:200]}")


def check(build, python, row):
    """Returns the failure or "", the excuses that were used, and what there is to tell."""
    with tempfile.TemporaryDirectory() as folder:
        variables = {**os.environ, "PATH": f"{build}:{os.environ['PATH']}", "GPUFAST_PROFILES": folder + "/profiles",
                     "HF_HUB_OFFLINE": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false", "PYTHONHASHSEED": "1"}
        named = [] if row == "standard" or "\nleft:" in ROWS[row] else [row]
        done = subprocess.run([f"{build}/gpufast", "batch", "-q", "--level", "max", "--imports",
                               ",".join(["numpy", *named]), "--", sys.executable, __file__, "--in-batch", python, row],
                              cwd=folder, env=variables, capture_output=True, text=True)
        log = Path(folder, "log").read_text()
    refusals = "".join(re.findall(r"(?m)^.*(?:refused|error|imported twice).*\n", log))
    used = set(re.findall(r"an excuse is used: (.*)", log))
    return done.stderr + refusals if done.returncode else "", used, done.stdout


def check_all(build, python, rows):
    failed, used = [], set()
    # Matplotlib's first import makes its cache of fonts, which no template may do.
    subprocess.run([python, "-c", "import matplotlib.font_manager"], capture_output=True)
    with ThreadPoolExecutor(max(2, os.cpu_count() // 2)) as pool:
        for row, (failure, excuses, told) in zip(rows, pool.map(lambda row: check(build, python, row), rows)):
            print(f"{'FAIL' if failure else 'ok'}: {row}\n{told}{failure}", end="", flush=True)
            failed += [row] * bool(failure)
            used |= excuses
    excuses = set(re.findall(r"(?m)^excuse: ([^ ]+ [\w-]+)(?: -> \w+)?: (?!in other versions)", TABLE))
    for excuse in sorted(excuses - used) if len(rows) == len(ROWS) else ():
        print(f"FAIL: no row needs the excuse {excuse}")
        failed.append(excuse)
    return failed


def check_without_renewals(build, python, rows):
    failed = []
    renewal = r"(?m)^excuse: .* -> (?!dateutil_year)\w+(?=: (?!in other versions))"  # that one needs a New Year
    for row, line in ((row, line) for row in rows for line in re.findall(renewal, ROWS[row])):
        with tempfile.TemporaryDirectory() as copy:
            for name in "gpufast", "gpufast-helper":
                shutil.copy(f"{build}/{name}", copy)
            without = line.partition(" ->")[0].ljust(len(line))
            shim = Path(build, "libgpufast.so").read_bytes().replace(line.encode(), without.encode())
            Path(copy, "libgpufast.so").write_bytes(shim)
            is_noticed = bool(check(copy, python, row)[0])
        print(f"{'ok' if is_noticed else 'FAIL'}: without {line}", flush=True)
        failed += [line] * (not is_noticed)
    return failed


def is_installed(python, row):
    code = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec('{row}'))"
    return row in ("standard", "tensorflow") or subprocess.run([python, "-c", code]).returncode == 0


def main(words):
    if words[0] == "--in-batch":
        try:
            return check_in_batch(*words[1:])
        except Failure as failure:
            return str(failure)
        finally:
            log = Path(os.environ["GPUFAST_BATCH"].partition(":")[2], "log")
            Path("log").write_text(log.read_text() if log.exists() else "")
    mutates = words[0] == "--without-renewals"
    build, python, *rows = words[mutates:]
    python, wanted = shutil.which(python), rows or list(ROWS)
    rows = [row for row in wanted if is_installed(python, row)]
    failed = (check_without_renewals if mutates else check_all)(os.path.abspath(build), os.path.abspath(python), rows)
    print(f"{len(set(rows) - set(failed))} passed, {len(failed)} failed, {len(wanted) - len(rows)} skipped")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or sys.exit(__doc__)))
