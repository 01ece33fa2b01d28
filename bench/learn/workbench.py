"""The data, the clocks and the printing that every comparison shares."""

from __future__ import annotations

import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import numpy as np
import pandas as pd

FEATURES = [f"f{i}" for i in range(121)]


def counters(rows: int, seed: int, applications: int = 0) -> Any:
    """Synthetic rows shaped like counters: skewed, correlated, and of very different sizes.

    Six hidden traits decide the features and the target. With `applications`, the rows gather
    around so many points, for clustering.
    """
    world, random = np.random.default_rng(0), np.random.default_rng(seed)
    mixing, sizes = world.normal(size=(6, len(FEATURES))), 10 ** world.uniform(0, 6, len(FEATURES))
    traits, noise = random.random((rows, 6)), 0.15
    if applications:
        centres = world.random((applications, 6))[random.integers(applications, size=rows)]
        traits, noise = centres + 0.02 * random.normal(size=traits.shape), 0.03
    logarithms = 0.7 * traits @ mixing + noise * random.normal(size=(rows, len(FEATURES)))
    frame = pd.DataFrame(np.exp(logarithms) * sizes, columns=FEATURES)
    a, b, c, d = traits.T[:4]
    cap = 150 + 30 * np.sin(4 * a) * b + 25 * (c > 0.5) - 20 * d**2 + 3 * random.normal(size=rows)
    return frame.assign(label_cap_w=cap)


@dataclass
class Workbench:
    build: Path
    scratch: Path
    rows: int

    def table(self, name: str, make: Callable[[], Any], digits: str | None = "%.6g") -> Path:
        path = self.scratch / f"{name}.csv"
        if not path.exists():
            make().to_csv(path, index=False, float_format=digits)
        return path

    def training(self) -> Path:
        return self.table(f"training-{self.rows}", lambda: counters(self.rows, 1))

    def test(self) -> Path:
        return self.table("test", lambda: counters(5000, 2))

    def tool(self, *arguments: object) -> tuple[float, str]:
        """The CPU seconds of a whole command, and its output."""
        return run(self.build / "bin/pcap-mpi", *arguments)

    def timing(self, *arguments: object) -> list[float]:
        output = run(self.build / "bench/learn/timing", *arguments)[1]
        return [float(word) for word in output.split()]

    def error(self, predictions: Any) -> float:
        return float(np.abs(np.ravel(predictions) - pd.read_csv(self.test()).label_cap_w).mean())

    def model_error(self, model: Path) -> float:
        return self.error(np.array(self.tool("predict", model, self.test())[1].split(), float))


def run(*command: object) -> tuple[float, str]:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return used() - before, done.stdout


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The CPU seconds of a call, and its result."""
    before = time.process_time()
    result = work()
    return time.process_time() - before, result


def per_call(work: Callable[[Any], Any], inputs: Any) -> float:
    return timed(lambda: [work(one) for one in inputs])[0] / len(inputs)


def show(job: str, peer: str, theirs: float, ours: float, unit: str = "s", note: str = "") -> None:
    scale = {"s": 1, "us": 1e6, "MB": 1e-6}[unit]
    print(
        f"{job:<42}{peer:<14}{theirs * scale:>9.4g} {unit:<3}ours{ours * scale:>8.3g} {unit:<3}"
        f"{theirs / ours:>6.1f}x  {note}",
        flush=True,
    )
