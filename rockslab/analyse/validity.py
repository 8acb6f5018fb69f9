"""Checks that a measurement means what it seems to. docs/method.md explains the thresholds."""

import html
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from rockslab.analyse.metrics import OF_TRIAL, divide
from rockslab.analyse.trial import NO_CAP, Measured, Trial
from rockslab.common.units import GIB, MIB, format_bytes

Evidence: TypeAlias = tuple[float, str] | None
"""How bad one trial is, and that in words. None if the check passes."""


@dataclass(frozen=True)
class Check:
    name: str
    remedy: str
    test: Callable[[Trial], Evidence]
    by_majority: bool = False
    """For what noise alone can trip in one trial: most of an arm's trials must fail."""


@dataclass(frozen=True)
class Finding:
    check: str
    arms: list[str]
    evidence: str
    remedy: str

    def __str__(self) -> str:
        more = f" and {len(self.arms) - 5} more" if len(self.arms) > 5 else ""
        where = f" (in {'; '.join(self.arms[:5])}{more})" if any(self.arms) else ""
        return f"{self.evidence}{where}. {self.remedy}"


class Findings(list[Finding]):
    @property
    def names(self) -> list[str]:
        return [finding.check for finding in self]

    def __repr__(self) -> str:
        lines = [f"Check {finding.check!r}: {finding}" for finding in self]
        return "\n".join(lines) or "All validity checks pass."

    def _repr_html_(self) -> str:
        items = [f"<li><b>{f.check.capitalize()}:</b> {html.escape(str(f))}</li>" for f in self]
        return f"<ul>{''.join(items)}</ul>" if items else "<p>All validity checks pass.</p>"


def _worst(evidence: Iterable[Evidence]) -> Evidence:
    return max(filter(None, evidence), default=None)


def _each(test: Callable[[Measured], Evidence]) -> Callable[[Trial], Evidence]:
    return lambda trial: _worst(map(test, trial.operations))


def _unexpected_misses(m: Measured) -> Evidence:
    workload = m.trial.spec["workload"]
    steps = [*workload["before"], workload]
    groups = [group for step in steps for group in step.get("groups", {"": step}).values()]
    in_mixes = [part for group in groups for part in group.values() if isinstance(part, dict)]
    kinds = {spec["kind"] for spec in groups + in_mixes}
    reads = m.counts["hits"] + m.counts["misses"]
    share = divide(m.counts["misses"] - m.counts["intended_misses"], reads)
    if m.spec["kind"] == "scan":  # it may well start between keys, but it should find some
        share = float(reads > 0 and not m.counts["keys"])
    meant = "delete" in kinds or m.trial.spec["engine"]["kind"] == "null"
    if share > 0.001 and not meant:
        return share, f"{share:.0%} of the reads of {m.name} found no key where one was meant"
    return None


def _errors(m: Measured) -> Evidence:
    errors = m.counts["errors"]
    return (
        (errors, f"{errors:,} calls of {m.name} were turned down or timed out") if errors else None
    )


def _cold_but_cached(m: Measured) -> Evidence:
    spec = m.trial.spec
    if spec["host"]["page_cache"] != "cold" or not m.counts["hits"]:
        return None
    dataset = spec["dataset"]
    share = min(1, (m.spec["keys"]["count"] or dataset["keys"]) / dataset["keys"])
    touched = share * OF_TRIAL["disk_bytes"](m.trial)
    cap = m.trial.summary["conditions"]["memory_cap"]
    memory = (cap != "none" and spec["host"]["memory"]) or m.trial.summary["machine"][
        "memory_gib"
    ] * GIB
    if not m.trial.summary["usage"]["device_read_bytes"]:
        return 2, "nothing was read from a device"
    if touched < memory and cap != "direct I/O":
        return 1, f"{m.name} reads {format_bytes(touched)} with {format_bytes(memory)} of memory"
    return None


def _warm_but_uncached(trial: Trial) -> Evidence:
    if trial.spec["host"]["page_cache"] == trial.summary["conditions"]["page_cache"]:
        return None
    return 1, "the dataset is larger than the memory, so it was not read into the page cache"


def _no_memory_cap(trial: Trial) -> Evidence:
    had = NO_CAP.get(trial.summary["conditions"]["memory_cap"])
    return (1, f"this machine allows no memory cap, so the engine had {had}") if had else None


def _drift(m: Measured) -> Evidence:
    groups = m.trial.spec["workload"]["groups"].values()
    # A load of a set size is measured whole, and a paced group has a check of its own.
    if m.group_spec["rate"] or any(group["count"] for group in groups):
        return None
    rates = list(m.throughput())
    third = len(rates) // 3
    if third < 2 or m.counts["operations"] < 1000:
        return None
    first, last = statistics.mean(rates[:third]), statistics.mean(rates[-third:])
    if min(first, last) >= 0.8 * max(first, last):
        return None
    change = f"{first:,.0f}/s in the first third to {last:,.0f}/s in the last"
    return abs(last - first) / max(first, last), f"{m.name} went from {change}"


def _debt(trial: Trial) -> Evidence:
    start, end = (
        trial.summary["gauges"][moment].get("pending_compaction_bytes", 0)
        for moment in ("start", "end")
    )
    written = sum(m.counts["written_bytes"] for m in trial.operations)
    if end - start <= max(written / 2, MIB):
        return None
    left = f"{format_bytes(end - start)} of compaction was left"
    return end - start, f"{left} after writing {format_bytes(written)}"


def _calls_of_group(m: Measured) -> int:
    same_group = [other.counts for other in m.trial.operations if other.group == m.group]
    return sum(counts["operations"] + counts["errors"] for counts in same_group)


def _rate_missed(m: Measured) -> Evidence:
    rate, threads = m.group_spec["rate"], m.group_spec["threads"]
    if not rate:
        return None
    made = _calls_of_group(m)
    # A trial may end just as the group waits for a core, which is no lasting backlog.
    if made + threads >= rate * min(0.99 * m.elapsed_s, m.elapsed_s - 0.05):
        return None
    achieved = made / m.elapsed_s
    return 1 - achieved / rate, f"{m.group} reached {achieved:,.0f}/s of {rate:,.0f}/s"


def _too_many_threads(trial: Trial) -> Evidence:
    workload = trial.spec["workload"]
    threads = sum(group["threads"] for group in workload["groups"].values())
    if any(group.get("connections") for group in workload["groups"].values()):
        threads += workload["service"]["threads"]
    cores = trial.summary["machine"]["cores"]
    if threads <= cores or OF_TRIAL["cpu_cores"](trial) < 0.85 * cores:
        return None
    return threads, f"{threads} threads kept all {cores} cores busy"


def _steal(trial: Trial) -> Evidence:
    usage = trial.summary["usage"]
    share = usage["steal_s"] / usage["wall_s"] / trial.summary["machine"]["cores"]
    if share < 0.05 or usage["steal_s"] < 0.05:  # the kernel counts in steps of 10 ms
        return None
    return share, f"the hypervisor took {share:.0%} of the CPU time"


def _other_load(trial: Trial) -> Evidence:
    if trial.spec["workload"].get("service", {}).get("url"):  # it may be the other process
        return None
    usage = trial.summary["usage"]
    others_s = usage["machine_cpu_s"] - usage["user_s"] - usage["system_s"]
    cores = others_s / usage["wall_s"]
    if cores < max(0.3, 0.05 * trial.summary["machine"]["cores"]) or others_s < 0.1:
        return None
    return cores, f"other processes used {cores:.1f} cores"


def _too_short(trial: Trial) -> Evidence:
    if trial.elapsed_s >= 0.2 or trial.operations[0].spec["kind"] == "command":
        return None
    return -trial.elapsed_s, f"the timed part took only {trial.elapsed_s * 1000:.0f} ms"


def _too_few_calls(m: Measured) -> Evidence:
    """One call then weighs on the result, and so do threads that idle until the last one ends."""
    if m.group_spec["rate"] or m.group_spec["count"]:
        return None
    calls = _calls_of_group(m)
    if calls >= 20 * m.group_spec["threads"]:
        return None
    return -calls, f"{m.group} finished only {calls:,} calls"


CHECKS = [
    Check(
        "unexpected misses",
        "Read only keys that the dataset holds, and ask for misses with Get(misses=...).",
        _each(_unexpected_misses),
    ),
    Check("errors", "They are not counted as operations; find their cause.", _each(_errors)),
    Check(
        "cold data fits in cache",
        "Lower Host(memory=...), enlarge the dataset, or put the scratch folder on a disk.",
        _each(_cold_but_cached),
    ),
    Check(
        "warm data does not fit",
        "Shrink the dataset, or say Host(page_cache='cold').",
        _warm_but_uncached,
    ),
    Check(
        "no memory cap",
        "Run where a memory cgroup can be made: as root, or in a systemd user session.",
        _no_memory_cap,
    ),
    Check("no steady state", "Lengthen the warm-up or the trial.", _each(_drift), by_majority=True),
    Check(
        "compaction debt",
        "This write rate cannot last: run longer, or add drain_s to the time.",
        _debt,
        by_majority=True,
    ),
    Check(
        "rate not reached",
        "Response times then grow with the trial's length: lower the rate, or add threads.",
        _each(_rate_missed),
    ),
    Check(
        "more threads than cores",
        "Latencies include waiting for a core: use fewer threads, or a larger machine.",
        _too_many_threads,
    ),
    Check("CPU steal", "Use a dedicated machine, or measure again later.", _steal),
    Check("other load", "Stop the other work, and measure afresh.", _other_load),
    Check("too short", "Raise seconds= or count=.", _too_short),
    Check(
        "too few calls",
        "Raise seconds=, or give the group a count=.",
        _each(_too_few_calls),
    ),
]


def check(trials: Sequence[Trial]) -> Findings:
    if any(trial.summary.get("imported") for trial in trials):
        why = "another tool measured this, and none of our checks can see how"
        return Findings([Finding("imported", [], why, "Measure it here to be sure of it.")])
    arms: dict[tuple[str, int], list[Trial]] = {}
    for trial in dict.fromkeys(trials):
        arms.setdefault((trial.summary["sweep"]["id"], trial.arm), []).append(trial)

    findings = Findings()
    for each in CHECKS:
        fired = {}
        for arm in arms.values():
            failed = [evidence for trial in arm if (evidence := each.test(trial))]
            if len(failed) > (len(arm) / 2 if each.by_majority else 0):
                fired[_arm_name(arm[0])] = max(failed)
        if fired:
            findings.append(Finding(each.name, list(fired), max(fired.values())[1], each.remedy))
    first_of_each = [arm[0] for arm in arms.values()]
    return Findings(findings + _unequal_durability(first_of_each) + _mixed_machines(trials))


def _arm_name(trial: Trial) -> str:
    return ", ".join(f"{f.rpartition('.')[2]}={level}" for f, level in trial.labels.items())


def _mixed_machines(trials: Sequence[Trial]) -> list[Finding]:
    kinds = {str(trial.summary["machine"] | {"id": None}) for trial in trials}
    if len(kinds) < 2:
        return []
    remedy = "Ratios are still paired on one machine. For absolute figures, use machines alike."
    return [
        Finding("mixed machines", [], f"the blocks ran on {len(kinds)} kinds of machine", remedy)
    ]


def _unequal_durability(arms: Sequence[Trial]) -> list[Finding]:
    writing = [arm for arm in arms if any(m.counts["written_bytes"] for m in arm.operations)]
    levels = sorted({arm.summary["conditions"]["durability"] for arm in writing})
    if len(levels) < 2:
        return []
    evidence = f"the arms keep writes differently ({', '.join(levels)})"
    remedy = "Make them equal, or report what the faster arm gives up."
    return [Finding("unequal durability", [], evidence, remedy)]
