#!/usr/bin/env python3
"""Usage: bench-report.py FOLDER [--page PAGE.md] [--chart CHART.svg]

Prints the tables of a run of bench.sh. With --page it puts each between its two comments in that
page instead, and with --chart it draws the README's chart."""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path
from statistics import median
from typing import Any

WORKLOADS = {
    "minimal": "minimal",
    "minimal-shared": "minimal, shared runtime",
    "legacy": "legacy (300 ms of input)",
    "legacy-shared": "legacy, shared runtime",
    "reader": "reader (500 ms of input first)",
    "streams": "8 busy streams",
    "cupy": "CuPy one-liner",
    "torch": "PyTorch one-liner",
}
HOST_WORK_MS = {"legacy": 300, "legacy-shared": 300, "reader": 500}
Arm = dict[str, Any]


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def arms(folder: Path, name: str) -> list[Arm]:
    path = folder / f"{name}.json"
    return list(json.loads(path.read_text())["results"]) if path.exists() else []


def timers(folder: Path, name: str) -> dict[tuple[str, str], float]:
    """The median of each arm's timers."""
    samples = defaultdict(list)
    path = folder / f"{name}.tsv"
    for line in path.read_text().splitlines() if path.exists() else []:
        arm, timer, value = line.split("\t")
        samples[arm, timer].append(float(value))
    return {key: median(values) for key, values in samples.items()}


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.0f}"


def speedup(arm: Arm) -> str:
    ratio = arm["speedup"]
    return "{ratio:.2f}x ({low:.2f} to {high:.2f})".format(**ratio) if ratio else ""


def pace(arm: Arm) -> float:
    return float(arm["back_to_back"]["seconds"] / arm["back_to_back"]["runs"])


def wall_table(folder: Path) -> str:
    return table(
        ["Workload", "Arm", "Runs", "Median, ms", "Overhead, ms", "Speed-up (95% interval)", "Settings"],
        (
            [
                "" if place else label,
                arm["arm"],
                len(arm["times"]),
                ms(arm["median"]),
                ms(arm["median"] - HOST_WORK_MS[name] / 1000) if name in HOST_WORK_MS else "",
                speedup(arm),
                " ".join(f"`{s}`" for s in arm["settings"] if re.match(r"GPUFAST_|CUDA_DEVICE_MAX", s)),
            ]
            for name, label in WORKLOADS.items()
            for place, arm in enumerate(arms(folder, name))
        ),
    )


def phase_table(folder: Path) -> str:
    keys = ["driver_start", "context_wait", "exit"]
    return table(
        ["Arm", "Driver start, ms", "Context, ms", "Exit, ms", "Back to back, ms a run"],
        ([a["arm"], *(ms(a["phases"][k]) for k in keys), ms(pace(a))] for a in arms(folder, "minimal")),
    )


def cost_table(folder: Path) -> str:
    rows = []
    for label, name, value in [
        ("100 minimal runs back to back, ms a run", "throughput", lambda a: ms(pace(a))),
        ("peak RSS of minimal, KiB", "minimal", lambda a: round(median(a["memory_usage_byte"]) / 1024)),
        ("`/bin/true`, ms", "true", lambda a: f"{a['median'] * 1000:.3f}"),
        ("`/bin/true`, release build, ms", "true-release", lambda a: f"{a['median'] * 1000:.3f}"),
    ]:
        if both := arms(folder, name)[:2]:
            rows.append([label, *map(value, both)])
    for label, name in [
        ("a million launches, ms", "launches"),
        ("a million launches, shared runtime, ms", "launches-shared"),
        ("select-and-flags loop, ms", "select"),
        ("select-and-flags loop, shared runtime, ms", "select-shared"),
        ("PyTorch's first CUDA use, as tuned but with no keeper, ms", "torch"),
    ]:
        if times := timers(folder, name):
            rows.append([label, *(f"{value:.1f}" for value in times.values())])
    rows += [[f"keeper's {what}", "", round(n)] for (_, what), n in timers(folder, "keeper").items()]
    return table(["Measure", "Stock", "gpufast"], rows)


def wait_table(folder: Path) -> str:
    times = timers(folder, "waits") | timers(folder, "opencl")

    def cell(arm: str, length: str) -> str:
        wall = times.get((arm, f"wait {length}"))
        if wall is None:
            return ""
        late = 100 * wall / times["spin", f"wait {length}"] - 100
        time = f"{wall * 1000:.1f} µs" if arm == "spin" else f"{late:+.1f}%"
        return f"{time}, CPU {100 * times[arm, f'cpu {length}'] / wall:.1f}%"

    names = {"0": "random, 5 µs to 50 ms", "opencl": "OpenCL"}
    lengths = [timer[5:] for arm, timer in times if arm == "spin" and timer.startswith("wait ")]
    policies = ["spin", "block", "adaptive"]
    return table(
        ["Kernel", *policies],
        ([names.get(n, f"{n} µs"), *(cell(arm, n) for arm in policies)] for n in lengths),
    )


def memory_table(folder: Path) -> str:
    def held(steps: str) -> str:
        steps = re.sub(r"hold:(\d+) ?", r"\1 MiB of the card, ", steps)
        return re.sub(r"pin:(\d+)", r"\1 MiB pinned", steps).replace("sync", "a context alone")

    return table(
        ["`GPUFAST_EXIT`", "The program held", "Memory is back after, ms"],
        ([mode, held(steps), round(n)] for (mode, steps), n in timers(folder, "memory").items()),
    )


def simulated_table(folder: Path) -> str:
    def cell(cards: int, lock: int) -> str:
        return " to ".join(ms(arm["median"]) for arm in arms(folder, f"simulated-{cards}-{lock}"))

    return table(
        ["Simulated cards", "No lock: stock to gpufast, ms", "One lock for all cards"],
        ([cards, cell(cards, 0), cell(cards, 1)] for cards in (1, 2, 4, 8)),
    )


def chart(folder: Path) -> str:
    parts, y = [], 8
    names = ["minimal", "legacy", "reader", "cupy"]
    longest = max(arm["median"] for name in names for arm in arms(folder, name))
    for name in names:
        parts.append(f'<text x="8" y="{y + 16}" font-weight="bold">{WORKLOADS[name]}</text>')
        y += 24
        for arm in arms(folder, name):
            width = 440 * arm["median"] / longest
            colour = "#2a7f62" if arm["shim"] else "#9aa0a6"
            label = "gpufast, " + arm["arm"] if arm["shim"] and arm["arm"] != "gpufast" else arm["arm"]
            parts.append(
                f'<text x="132" y="{y + 12}" text-anchor="end">{escape(label)}</text>'
                f'<rect x="140" y="{y}" width="{width:.0f}" height="15" fill="{colour}"/>'
                f'<text x="{146 + width:.0f}" y="{y + 12}">{ms(arm["median"])} ms</text>'
            )
            y += 19
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{y + 8}" font-size="13" '
        'font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("folder", "--page", "--chart"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    page = options.page.read_text() if options.page else ""
    for make in (wall_table, phase_table, cost_table, wait_table, memory_table, simulated_table):
        text = make(options.folder)
        between = rf"(?s)(<!-- {make.__name__} -->).*?(<!-- end -->)"
        page = re.sub(between, lambda found: f"{found[1]}\n\n{text}\n{found[2]}", page)
        if not options.page and text.count("\n") > 2:
            print(text)
    if options.page:
        options.page.write_text(page)
    if options.chart:
        options.chart.write_text(chart(options.folder))


if __name__ == "__main__":
    main()
