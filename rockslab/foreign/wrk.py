"""What wrk2 and wrk print."""

import re
from pathlib import Path

from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.foreign.hdr import spectrum
from rockslab.foreign.imported import NS_PER, Imported, Reported, imported_trial

START = re.compile(r"Running\s+\d+\w+\s+test\s+@")
TIME = r"(\d+(?:\.\d+)?)\s*(us|ms|s|m|h)\b"
PERCENTS = {"p50": r"50(?:\.0+)?", "p99": r"99(?:\.0+)?", "p999": r"99\.90*", "max": r"100\.0+"}


def read_wrk(path: Path, text: str) -> Imported:
    runs, trials = [], []
    parts = re.split(r"(?<=Requests/sec:)(\s*\S+)", text)
    for before, rate in zip(parts[::2], parts[1::2], strict=False):
        run, reported = _run(START.split(before)[-1], rate.strip())
        runs.append(run)
        trials.append(imported_trial(path, "requests", [reported], {"run": len(runs)}))
    if not runs:
        raise SpecError("This output of wrk ends before its line Requests/sec.")
    return Imported.from_trials(trials, {"kind": "wrk2", "runs": runs})


def _run(text: str, rate: str) -> tuple[Json, Reported]:
    total = re.search(rf"(?<![\d,.])(\d+)\s+requests\s+in\s+{TIME}", text)
    if not total or not re.fullmatch(r"\d+\.\d\d", rate):
        raise SpecError(f"The totals before 'Requests/sec: {rate}' are not as wrk prints them.")
    failed = re.search(r"Non-2xx or 3xx responses:\s*(\d+)", text)
    sockets = re.search(r"Socket errors:(.*)", text)
    run: Json = {
        "requests_per_s": float(rate),
        "total_requests": int(total[1]),
        "elapsed_s": _seconds(*total.groups()[1:]),
        "non_2xx_3xx": int(failed[1]) if failed else 0,
        "socket_errors": sum(map(int, re.findall(r"\d+", sockets[1]))) if sockets else 0,
    }
    metrics: dict[str, float | None] = {
        **dict.fromkeys(["ops_per_s", "keys_per_s"], run["requests_per_s"]),
        "operations": run["total_requests"],
        "elapsed_s": run["elapsed_s"],
        "errors": run["non_2xx_3xx"] + run["socket_errors"],
    }
    if mean := re.search(rf"Latency\s+{TIME}", text):
        run["mean_s"] = _seconds(*mean.groups())
        metrics["mean_ns"] = run["mean_s"] * 1e9

    latencies = {}
    for number, section in enumerate(text.split("Latency Distribution")[1:]):
        uncorrected = "Uncorrected" in section[:100]
        for name, percent in PERCENTS.items():
            if found := re.search(rf"(?<![\d.]){percent}%\s+{TIME}", section):
                seconds = run["uncorrected_" * uncorrected + f"{name}_s"] = _seconds(
                    *found.groups()
                )
                metrics["service_" * uncorrected + f"{name}_ns"] = seconds * 1e9
        if (histogram := spectrum(section, NS_PER["ms"])).count:
            latencies["service" if uncorrected else "response"] = histogram
            run |= {"histogram_count": histogram.count} if number == 0 else {}
    return run, Reported("request", metrics, latencies)


def _seconds(number: str, unit: str) -> float:
    return round(float(number) * NS_PER[unit] / 1e9, 12)
