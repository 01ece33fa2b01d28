"""speed.py BUILD [ROWS]: pcap-mpi energy beside pandas with scikit-learn, by CPU time.

Ours is the whole command, which also ranks all pairs. The peer is spared that and its imports.
"""

from __future__ import annotations

import importlib.util
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from threadpoolctl import threadpool_limits
from workbench import run, show, timed

ROUNDS = 5
PAIR = ["cycles", "l3_misses"]


def trace(rows: int) -> Any:
    """The paper's ten features: six whole counts, three ratios and the time."""
    random = np.random.default_rng(1)
    counts = ["instructions", "l1d_refills", "l2_misses", "flops", *PAIR]
    frame = pd.DataFrame({name: random.integers(10**11, size=rows) for name in counts})
    for name in "vector_128_per_cycle", "vector_256_per_cycle", "vector_512_per_cycle", "time_s":
        frame[name] = random.random(rows)
    energy = 2e-9 * frame.cycles + 90 * np.log1p(frame.l3_misses / 1e10) + 30 * frame.time_s
    return frame.assign(energy_j=energy + random.normal(0, 5, rows))


def peer(path: Path, engine: str) -> dict[str, float]:
    frame = pd.read_csv(path, engine=engine)
    data = frame.to_numpy(float)
    data = (data - data.min(0)) / np.ptp(data, axis=0)
    every, y = data[:, :-1], data[:, -1]
    pair = data[:, [frame.columns.get_loc(name) for name in PAIR]]
    zones = np.searchsorted([0.25, 0.5, 0.75], pair) @ [1, 4]
    train = np.random.default_rng(1).random(len(y)) < 0.7

    def misses(x: Any, among: Any) -> Any:
        learnt, tested = among & train, among & ~train
        return LinearRegression().fit(x[learnt], y[learnt]).predict(x[tested]) - y[tested]

    means = np.bincount(zones[train], y[train]) / np.bincount(zones[train])
    missed = {
        "mz": means[zones[~train]] - y[~train],
        "gl": misses(pair, True),
        "lz": np.concatenate([misses(pair, zones == zone) for zone in range(16)]),
        "lrg": misses(every, True),
    }
    return {name: 100 * float(np.sqrt(np.mean(miss**2))) for name, miss in missed.items()}


def compare(tool: Path, path: Path, engine: str) -> None:
    ours, theirs = [], []
    options = ["--json", "--target", "energy_j", "--features", ",".join(PAIR)]
    for _ in range(ROUNDS):
        seconds, output = run(tool, "energy", *options, path)
        ours.append(seconds)
        seconds, errors = timed(lambda: peer(path, engine))
        theirs.append(seconds)
    models = json.loads(output)["models"]
    note = " ".join(f"{name} {errors[name]:.2f}/{models[name]['rmse_g']:.2f}" for name in errors)
    medians = statistics.median(theirs), statistics.median(ours)
    show("read and fit", f"{engine} engine", medians[0], medians[1], note=note)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        path = Path(scratch) / "trace.csv"
        trace(int(sys.argv[2]) if sys.argv[2:] else 10**6).to_csv(
            path, index=False, float_format="%.6g"
        )
        for engine in ["c"] + ["pyarrow"] * bool(importlib.util.find_spec("pyarrow")):
            compare(Path(sys.argv[1]) / "bin/pcap-mpi", path, engine)


if __name__ == "__main__":
    main()
