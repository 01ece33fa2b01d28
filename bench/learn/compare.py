"""pcap-mpi beside the Python tools, on one thread, by CPU time. See docs/performance.md."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import onnxruntime
import pandas as pd
import skl2onnx
import torch
import xgboost
from pcap_mpi_export import export_sklearn
from sklearn.cluster import DBSCAN
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import adjusted_rand_score
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler, minmax_scale
from threadpoolctl import threadpool_info, threadpool_limits
from workbench import FEATURES, Workbench, counters, per_call, run, show, timed

TREES, DEPTH, BOOTSTRAP_SHARE = 20, 16, 0.632
TRAIN = ["train", "--threads", "1", "--target", "label_cap_w", "-o"]
ROUNDS = 5

# Run in a process of its own, so that no memory freed earlier hides what the session takes.
SESSION_MEMORY = """
import os, sys, onnxruntime
def resident(): return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")
before = resident()
session = onnxruntime.InferenceSession(sys.argv[1])
print(resident() - before)
"""


def split(path: Path) -> tuple[Any, Any]:
    frame = pd.read_csv(path)
    return frame[FEATURES].to_numpy(np.float32), frame.label_cap_w.to_numpy(np.float32)


def reading(bench: Workbench) -> None:
    def make() -> Any:
        frame = counters(100_000, 3)[FEATURES[:10]]
        frame.insert(0, "application", [f"app{row % 14}" for row in range(len(frame))])
        return pd.concat([frame] * 10)

    for name, digits in (("6 digits", "%.6g"), ("17 digits", None)):
        path = bench.table(f"million, {name}", make, digits)
        pairs = [
            (timed(lambda: pd.read_csv(path))[0], bench.timing("read", path)[0])
            for _ in range(ROUNDS)
        ]
        show(f"read 1,000,000 x 11, {name}", "pandas", *np.min(pairs, axis=0))


def forest_training(bench: Workbench) -> None:
    # LightGBM and XGBoost have the fastest settings found that do not raise their error.
    peers = {
        "scikit-learn": RandomForestRegressor(TREES, max_depth=DEPTH, random_state=0),
        "LightGBM": lightgbm.LGBMRegressor(
            boosting_type="rf",
            n_estimators=TREES,
            max_depth=DEPTH,
            num_leaves=min(2**DEPTH, bench.rows),
            min_child_samples=5,
            histogram_pool_size=64,
            subsample=BOOTSTRAP_SHARE,
            subsample_freq=1,
            n_jobs=1,
            verbose=-1,
        ),
        "XGBoost": xgboost.XGBRFRegressor(
            n_estimators=TREES,
            max_depth=DEPTH,
            subsample=BOOTSTRAP_SHARE,
            colsample_bynode=1,
            tree_method="exact",
            n_jobs=1,
        ),
    }
    model, path = bench.scratch / "forest", bench.training()
    for name, peer in peers.items():
        ours = bench.tool(*TRAIN, model, "--trees", TREES, "--depth", DEPTH, path)[0]
        theirs = timed(lambda: peer.fit(*split(path)))[0]
        errors = bench.error(peer.predict(split(bench.test())[0])), bench.model_error(model)
        note = "MAE {:.3f}, ours {:.3f}".format(*errors)
        show(f"{TREES} trees, {bench.rows} rows, with the CSV", name, theirs, ours, note=note)


def torch_epoch(inputs: Any, targets: Any, widths: list[int], batch: int) -> float:
    layers: list[Any] = []
    for before, width in zip([len(FEATURES)] + widths, widths):
        layers += [torch.nn.Linear(before, width), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers, torch.nn.Linear(widths[-1], 1))
    optimiser = torch.optim.Adam(network.parameters(), 1e-4, fused=True)
    x, y = torch.tensor(inputs), torch.tensor(targets)[:, None]

    def epoch() -> None:
        for rows in torch.randperm(len(x)).split(batch):
            optimiser.zero_grad()
            torch.nn.functional.mse_loss(network(x[rows]), y[rows]).backward()
            optimiser.step()

    return timed(epoch)[0]


def network_training(bench: Workbench) -> None:
    first, second = [256, 256], [128, 64, 256, 256, 128, 64, 256, 64]
    path = bench.training()
    inputs, targets = (minmax_scale(part) for part in split(path))
    for widths, batch in ((first, 64), (second, 64), (first, 2), (second, 2)):
        # The peers run at most 2,000 steps. Ours runs whole epochs, and reads the CSV too.
        rows, epochs = min(bench.rows, 2000 * batch), 10 if batch > 2 else 2
        x, y = inputs[:rows], targets[:rows]
        recipe = ["--kind", "mlp", "--layers", ",".join(map(str, widths)), "--rate", 1e-4]
        recipe += ["--batch", batch, "--epochs", epochs, "--patience", 0]
        peer = MLPRegressor(hidden_layer_sizes=widths, batch_size=batch, learning_rate_init=1e-4)
        rounds = [
            (
                torch_epoch(x, y, widths, batch) * batch / rows,
                timed(lambda: peer.partial_fit(x, y))[0] * batch / rows,
                bench.tool(*TRAIN, bench.scratch / "mlp", *recipe, path)[0]
                * (batch / bench.rows / epochs),
            )
            for _ in range(2)
        ]
        by_torch, by_sklearn, ours = np.min(rounds, axis=0)
        job = f"a step: {len(widths)} layers, batch {batch}, {bench.rows} rows"
        show(job, "PyTorch", by_torch, ours, "us")
        show(job, "scikit-learn", by_sklearn, ours, "us")


def one_prediction(bench: Workbench, job: str, peer: Any, rows: Any) -> None:
    """Every contestant runs the very same model."""
    export, model, onnx = (bench.scratch / name for name in ("export", "imported", "model.onnx"))
    export_sklearn(peer, export, samples=rows, features=FEATURES, target="label_cap_w")
    bench.tool("import", "-o", model, export)
    onnx.write_bytes(skl2onnx.to_onnx(peer, rows[:1]).SerializeToString())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(onnx, options)
    rounds = [
        (
            per_call(lambda row: session.run(None, {"X": row}), rows[:, None]),
            per_call(peer.predict, rows[:100, None]),
            *bench.timing("predict", model, bench.test()),
        )
        for _ in range(ROUNDS)
    ]
    by_onnx, by_sklearn, ours, our_bytes = np.min(rounds, axis=0)
    their_bytes = float(run(sys.executable, "-c", SESSION_MEMORY, onnx)[1])
    show(job, "ONNX Runtime", by_onnx, ours, "us")
    show(job, "scikit-learn", by_sklearn, ours, "us")
    show("  the memory that it holds", "ONNX Runtime", their_bytes, our_bytes, "MB")


def prediction(bench: Workbench) -> None:
    (inputs, targets), rows = split(bench.training()), split(bench.test())[0]
    # Drawing features makes trees as large, in a tenth of the time.
    forest = RandomForestRegressor(100, max_depth=DEPTH, max_features="sqrt", random_state=0)
    job = f"a prediction: 100 trees, {bench.rows} rows"
    one_prediction(bench, job, forest.fit(inputs, targets), rows)
    # On the raw features, so that no peer pays for a scaler.
    network = MLPRegressor(hidden_layer_sizes=[256, 256], random_state=0)
    network.partial_fit(inputs, targets)
    one_prediction(bench, "a prediction: 2 layers of 256", network, rows)


def clustering(bench: Workbench) -> None:
    for name, applications in (("scattered", 0), ("gathered", 100)):
        path = bench.table(f"{name}-{bench.rows}", lambda: counters(bench.rows, 4, applications))
        ours, output = bench.tool("cluster", "--threads", 1, "--rows", path)
        theirs, labels = timed(
            lambda: DBSCAN(1.5).fit_predict(StandardScaler().fit_transform(split(path)[0]))
        )
        agreement = adjusted_rand_score(labels, [row.split(",")[1] for row in output.split()[1:]])
        note = f"{labels.max() + 1} clusters, Rand index {agreement:.4f}"
        show(f"DBSCAN, {bench.rows} rows, {name}", "scikit-learn", theirs, ours, note=note)


def main() -> None:
    jobs = {
        job.__name__: job
        for job in (reading, forest_training, network_training, prediction, clustering)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--rows", type=int, nargs="+", default=[20_000, 100_000])
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=list(jobs))
    arguments = parser.parse_args()

    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    threadpool_limits(1)
    torch.set_num_threads(1)
    for peer in (pd, sys.modules["sklearn"], lightgbm, xgboost, torch, onnxruntime):
        print(peer.__name__, peer.__version__, end="; ")
    print(*{f"{pool['internal_api']} {pool.get('architecture', '')}" for pool in threadpool_info()})
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.jobs:
            for rows in arguments.rows[: 1 if name == "reading" else None]:
                jobs[name](Workbench(arguments.build, Path(scratch), rows))


if __name__ == "__main__":
    main()
