#!/usr/bin/env python3
"""Usage: bench-report.py RESULTS.json [--add FOLDER] [--page PAGE.md] [--chart CHART.svg]

Prints the benchmark's tables. --add first takes a run of bench.sh into the results file. With --page
each table goes between its two comments in that page instead; --chart draws the README's chart."""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from statistics import median
from typing import Any

FORMAT = 1
WORKLOADS = {
    "minimal": "minimal, runs 0.25 s apart",
    "first": "minimal, first run",
    "reset": "minimal with cudaDeviceReset",
    "legacy": "legacy (300 ms of input after cudaSetDevice)",
    "reader": "reader (500 ms of input first)",
    "streams": "8 busy streams",
    "loader": "loader (4 GiB pinned)",
    "cupy": "CuPy one-liner",
    "torch": "PyTorch one-liner",
}
SWEEPS = {"1 0": "empty, in a loop", "4 0": "empty, -P4", "1 100": "100 ms, in a loop", "4 100": "100 ms, -P4"}
CHARTED = [("python-tools", "Trainer, 8 steps", "transformers' Trainer, 8 steps"),
           ("python-jobs", "mlp, -P4", "A PyTorch sweep under xargs -P4, a job"),
           ("product", "one cuBLAS product", "A C program with one cuBLAS product")]
KEPT = ["shim", "median", "speedup", "phases", "recorded_saving", "comparison"]
Arm = dict[str, Any]
Results = dict[str, Any]


def add_run(results: Results, folder: Path) -> None:
    """An ab export becomes its arms' summaries, and a file of timers each arm's and timer's median."""
    for path in sorted(folder.glob("*.json")):
        export = json.loads(path.read_text())
        results["ab"][path.stem] = {
            "gpu": export["gpu"],
            "arms": {
                "default" if arm["arm"] == "gpufast" else arm["arm"]: {"runs": len(arm["times"])}
                | {key: arm[key] for key in KEPT}
                for arm in export["results"]
            },
        }
    for path in sorted(folder.glob("*.tsv")):
        samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for line in path.read_text().splitlines():
            name, timer, value = line.split("\t")
            samples[name][timer].append(float(value))
        results["timers"][path.stem] = {
            name: {timer: median(values) for timer, values in each.items()} for name, each in samples.items()
        }


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def arms(results: Results, name: str) -> dict[str, Arm]:
    return dict(results["ab"].get(name, {}).get("arms", {}))


def timers(results: Results, name: str) -> dict[str, dict[str, float]]:
    return dict(results["timers"].get(name, {}))


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.{1 if seconds < 0.02 else 0}f}"


def measured(results: Results, names: list[str]) -> list[str]:
    return [name for name in names if any(name in arms(results, workload) for workload in WORKLOADS)]


def wall_table(results: Results) -> str:
    def cell(arm: Arm) -> str:
        return ms(arm["median"]) + (f" ({arm['speedup']['ratio']:.2f}x)" if arm["speedup"] else "")

    columns = measured(results, ["stock", "default", "fast", "max", "MPS", "MPS, one queue"])
    return table(
        ["Workload", "Runs", *columns],
        (
            [label, each["stock"]["runs"], *(cell(each[name]) if name in each else "" for name in columns)]
            for workload, label in WORKLOADS.items()
            if (each := arms(results, workload))
        ),
    )


def arm_table(results: Results, names: Iterable[str], labels: dict[str, str] | None = None) -> str:
    """A row for each timer of these workloads, and a column for each arm."""
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for name in names:
        for arm, each in timers(results, name).items():
            for timer, value in each.items():
                rows[(labels or {}).get(timer, timer)][arm] = value
    columns = list({arm: None for row in rows.values() for arm in row})

    def cell(row: dict[str, float], arm: str) -> str:
        ratio = f" ({row['stock'] / row[arm]:.1f}x)" if {"stock", arm} <= row.keys() and arm != "stock" else ""
        return f"{row[arm]:.{1 if row[arm] < 100 else 0}f}{ratio}" if arm in row else ""

    return table(["Work", *columns], ([timer, *(cell(row, arm) for arm in columns)] for timer, row in rows.items()))


def paused_table(results: Results) -> str:
    return arm_table(results, ["paused", "product"])


def copies_table(results: Results) -> str:
    return arm_table(results, ["copies", "weights"])


def launch_table(results: Results) -> str:
    return arm_table(results, ["launches"])


def line_table(results: Results) -> str:
    return arm_table(results, ["python-line"])


def own_table(results: Results) -> str:
    return arm_table(results, ["python-own"])


def sweep_table(results: Results) -> str:
    return arm_table(results, ["sweeps"], SWEEPS)


def suite_table(results: Results) -> str:
    return arm_table(results, ["suite"])


def python_table(results: Results) -> str:
    return arm_table(results, ["python-jobs"])


def new_python_table(results: Results) -> str:
    return arm_table(results, [f"python-{name}" for name in ("ten", "tools", "first")])


def more_python_table(results: Results) -> str:
    names = "whole", "cores", "pretrained", "edit", "jax", "unserved"
    return arm_table(results, [f"python-{name}" for name in names])


def phase_table(results: Results) -> str:
    keys = ["before_cuda", "driver_start", "context_wait", "work", "exit"]
    return table(
        ["Arm", "Before CUDA", "cuInit", "Context", "Work", "Exit"],
        ([name, *(ms(arm["phases"][key]) for key in keys)] for name, arm in arms(results, "minimal").items()),
    )


def timer_rows(results: Results, labels: dict[str, str]) -> Iterable[Sequence[object]]:
    for name, label in labels.items():
        if times := timers(results, name):
            stock, other = times.values()
            for timer in stock:
                ratio = stock[timer] / other[timer]
                speedup = f"{ratio:.{2 if ratio < 100 else 0}f}x"
                yield [label.format(timer), f"{stock[timer]:.1f}", f"{other[timer]:.1f}", speedup]


def pinned_table(results: Results) -> str:
    labels = {"pinned-256": "256 MiB: {}", "pinned-4096": "4 GiB: {}", "torch-pin": "PyTorch, 2 GiB: {}"}
    return table(["Step", "Stock, ms", "gpufast, ms", "Speed-up"], timer_rows(results, labels))


def cost_table(results: Results) -> str:
    labels = {
        "stream-loop": "8 streams of ten 1 ms kernels, with learned queues",
        "select": "`cudaSetDevice` and `cudaSetDeviceFlags`",
    }
    rows = list(timer_rows(results, labels))
    if both := [arm["median"] * 1000 for arm in arms(results, "true").values()]:
        rows.append(["`/bin/true`", f"{both[0]:.2f}", f"{both[1]:.2f}", f"{both[0] / both[1]:.2f}x"])
    return table(["Measure", "Stock, ms", "gpufast, ms", "Speed-up"], rows)


def estimate_table(results: Results) -> str:
    def cell(stock: Arm, arm: Arm) -> str:
        saved = stock["median"] - arm["median"]
        return f"{ms(arm['recorded_saving'])} / {ms(saved)} ({100 * arm['recorded_saving'] / saved - 100:+.0f}%)"

    levels = measured(results, ["default", "fast", "max"])
    return table(
        ["Workload", *levels],
        (
            [label, *(cell(each["stock"], each[name]) if name in each else "" for name in levels)]
            for workload, label in WORKLOADS.items()
            if (each := arms(results, workload)) and each["default"]["recorded_saving"]
        ),
    )


def wait_table(results: Results) -> str:
    times = timers(results, "waits")
    for arm, more in timers(results, "opencl").items():
        times[arm] = times[arm] | more

    def cell(arm: str, length: str) -> str:
        wall = times[arm].get(f"wait {length}")
        if wall is None:
            return ""
        late = 100 * wall / times["spin"][f"wait {length}"] - 100
        time = f"{wall * 1000:.1f} µs" if arm == "spin" else f"{late:+.1f}%"
        return f"{time}, CPU {100 * times[arm][f'cpu {length}'] / wall:.1f}%"

    names = {"0": "random, 5 µs to 50 ms", "opencl": "OpenCL"}
    lengths = [timer[5:] for timer in times.get("spin", {}) if timer.startswith("wait ")]
    rows = ([names.get(n, f"{n} µs"), *(cell(arm, n) for arm in times)] for n in lengths)
    return table(["Kernel", *times], rows)


def memory_table(results: Results) -> str:
    def held(steps: str) -> str:
        steps = re.sub(r"hold:(\d+) ?", r"\1 MiB of the card, ", steps)
        return re.sub(r"pin:(\d+)", r"\1 MiB pinned", steps).replace("sync", "a context alone")

    times = timers(results, "memory")
    rows = ([level, held(steps), round(n)] for level in times for steps, n in times[level].items())
    return table(["Level", "The program held", "Memory is back after, ms"], rows)


def simulated_table(results: Results) -> str:
    def cell(cards: int, lock: int) -> str:
        return " to ".join(ms(arm["median"]) for arm in arms(results, f"simulated-{cards}-{lock}").values())

    return table(
        ["Simulated cards", "No lock: stock to gpufast, ms", "One lock for all cards"],
        ([cards, cell(cards, 0), cell(cards, 1)] for cards in (1, 2, 4, 8) if cell(cards, 0)),
    )


def chart(results: Results) -> str:
    parts, y = [], 8
    for name, timer, title in CHARTED:
        parts.append(f'<text x="8" y="{y + 16}" font-weight="bold">{title}</text>')
        y += 24
        times = {arm: each[timer] for arm, each in timers(results, name).items()
                 if timer in each and not arm[0].isdigit()}  # another release's
        for label, time in times.items():
            width = 440 * time / max(times.values())
            is_ours = label in ("default", "fast", "max", "shell")
            colour, prefix = ("#2a7f62", "gpufast, ") if is_ours else ("#9aa0a6", "")
            parts.append(
                f'<text x="132" y="{y + 12}" text-anchor="end">{prefix}{escape(label)}</text>'
                f'<rect x="140" y="{y}" width="{width:.0f}" height="15" fill="{colour}"/>'
                f'<text x="{146 + width:.0f}" y="{y + 12}">{time:.0f} ms</text>'
            )
            y += 19
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{y + 8}" font-size="13" '
        'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


TABLES = [
    wall_table, sweep_table, phase_table, pinned_table, cost_table, estimate_table, wait_table, memory_table,
    simulated_table, paused_table, copies_table, launch_table, line_table, own_table, suite_table,
    python_table, new_python_table, more_python_table,
]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("results", "--add", "--page", "--chart"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    results: Results = {"format": FORMAT, "ab": {}, "timers": {}}
    if options.results.exists():
        results = json.loads(options.results.read_text())
    if options.add:
        add_run(results, options.add)
        options.results.write_text(json.dumps(results, indent=1) + "\n")
    page = options.page.read_text() if options.page else ""
    for make in TABLES:
        text = make(results)
        between = rf"(?s)(<!-- {make.__name__} -->).*?(<!-- end -->)"
        page = re.sub(between, lambda found: f"{found[1]}\n\n{text}\n{found[2]}", page)
        if not options.page and text.count("\n") > 2:
            print(text)
    if options.page:
        options.page.write_text(page)
    if options.chart:
        options.chart.write_text(chart(results))


if __name__ == "__main__":
    main()
