"""Time programs in turn, as whole processes, and print median ratios and peak memory."""

import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from threading import Thread

import psutil


@dataclass(frozen=True)
class Program:
    name: str
    command: list[str]
    # Each of these sets up the folder for one run of the command. The runs' times are added up.
    before_runs: list[Callable[[], object]]
    times_itself: bool = False  # and prints the seconds, so that its own start does not count


def measure(program: Program, folder: Path) -> tuple[float, float]:
    """Seconds, and the peak of all its processes' memory in MB, with shared pages counted once."""
    seconds, peak = 0.0, 0
    for prepare in program.before_runs:
        prepare()
        start = time.perf_counter()
        printed = subprocess.PIPE if program.times_itself else subprocess.DEVNULL
        process = subprocess.Popen(program.command, cwd=folder, stdout=printed, stderr=subprocess.DEVNULL)
        waiting = Thread(target=process.wait)
        waiting.start()
        while waiting.is_alive():
            peak = max(peak, _memory(process.pid))
            waiting.join(0.5)
        if process.returncode:
            raise SystemExit(f"{' '.join(program.command)} ended with status {process.returncode}")
        seconds += float(process.stdout.read()) if process.stdout else time.perf_counter() - start
    return seconds, peak / 1e6


def _memory(pid: int) -> int:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        return sum(it.memory_full_info().pss for it in [parent, *parent.children(recursive=True)])
    return 0


def race(title: str, programs: list[Program], folder: Path, rounds: int) -> None:
    """Ratios are taken within each round, against the first program."""
    results: list[list[tuple[float, float]]] = [[] for _ in programs]
    for _ in range(rounds):
        for program, result in zip(programs, results, strict=True):
            result.append(measure(program, folder))
    print(f"\n{title}")
    for program, result in zip(programs, results, strict=True):
        ratio = median(own[0] / first[0] for own, first in zip(result, results[0], strict=True))
        seconds, memory = map(median, zip(*result, strict=True))
        print(f"  {program.name:<34}{seconds:8.2f} s {ratio:7.2f}× {memory:7.0f} MB", flush=True)
