"""Runs drive.py for every binding, side by side: a fresh process each, in shuffled blocks."""

import json
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import rockslab as rl

HERE = Path(__file__).parent
PEERS = ["python-rocksdb", "rocksdict"]


def compare(cases, blocks):
    """Each binding's RocksDB version, and its keys per second by (case, call, binding)."""
    side = rl.side_environment((HERE / "environment.yml").read_text()) / "bin/python"
    pythons = {**dict.fromkeys(PEERS, side), "rockslab": sys.executable}
    versions, samples = {}, defaultdict(dict)
    for block in range(blocks):
        for label, case in cases.items():
            for binding in random.Random(f"{block}{label}").sample(list(pythons), len(pythons)):
                with rl.exclusive_folder() as folder:
                    arguments = [binding, folder, json.dumps(case | {"seed": block})]
                    command = [pythons[binding], HERE / "drive.py", *arguments]
                    answer = json.loads(subprocess.check_output(command))
                versions[binding] = answer["version"]
                for call, rate in answer["keys_per_s"].items():
                    samples[label, call, binding]["bindings", block] = rate
    return versions, {key: rl.Estimate.of("keys_per_s", rates) for key, rates in samples.items()}


def over_the_faster_peer(rates):
    """Ours over the faster peer, by (case, call)."""
    return {
        (case, call): ours / max((rates[case, call, peer] for peer in PEERS), key=float)
        for (case, call, binding), ours in rates.items()
        if binding == "rockslab"
    }
