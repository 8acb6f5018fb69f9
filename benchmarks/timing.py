"""Measuring and printing, for all benchmarks."""

import contextlib
import gc
import io
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import rockslab as rl

BIN = Path(sys.executable).parent


def report(what: str, result: object, target: str = "", met: bool = True) -> None:
    verdict = f"  ({target}: {'met' if met else 'MISSED'})" if target else ""
    print(f"  {what:<52} {result}{verdict}", flush=True)


def seconds(work: Callable[[], object]) -> float:
    gc.collect()  # or this would be charged for freeing what came before
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command_seconds(*words: str | Path) -> float:
    return seconds(lambda: subprocess.run(words, check=True, capture_output=True))


def command(*words: str | Path) -> str:
    return f"{command_seconds(*words):.2f} s"


def sweep(*specs, **options) -> rl.Runs:
    """Measured anew, and without the progress lines."""
    with contextlib.redirect_stderr(io.StringIO()):
        return rl.sweep(*specs, **{"fresh": True, "repeats": 1} | options)


def side_by_side(
    metric: str, arms: dict[str, Callable[[int], float]], blocks: int
) -> dict[str, rl.Estimate]:
    """Each arm is called once in each block, in random order, with the block's number."""
    samples = {name: {} for name in arms}
    for block in range(blocks):
        for name in random.Random(block).sample(list(arms), len(arms)):
            samples[name]["bench", block] = arms[name](block)
    return {name: rl.Estimate.of(metric, values) for name, values in samples.items()}
