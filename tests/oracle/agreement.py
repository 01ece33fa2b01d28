"""scikit-learn and PyTorch as oracles. Run in an empty directory, with pcap-mpi on the PATH."""

import json
import pickle
import struct
import subprocess
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from pcap_mpi_export import export_sklearn, export_torch
from sklearn.cluster import DBSCAN
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import make_blobs, make_friedman1
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler


def tool(*arguments):
    done = subprocess.run(["pcap-mpi", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def frame(x):
    return pd.DataFrame(np.float32(x).astype(float), columns=[f"x{i}" for i in range(x.shape[1])])


def train(x, y, *options):
    frame(x).assign(y=y).to_csv("train.csv", index=False)
    tool("train", "--target", "y", "-o", "model", *options, "train.csv")


def predict(x):
    frame(x).to_csv("test.csv", index=False)
    return np.array(tool("predict", "model", "test.csv").split(), float)


def tensors(path):
    content = Path(path).read_bytes()
    (length,) = struct.unpack_from("<Q", content)
    header, data = json.loads(content[8:8 + length]), content[8 + length:]
    return {
        name: torch.tensor(np.frombuffer(data[slice(*entry["data_offsets"])], "<f4"))
        .reshape(entry["shape"])
        for name, entry in header.items()
        if entry.get("dtype") == "F32"
    }


class Training(unittest.TestCase):
    def assert_forest_is_as_good(self, x, y, rows, features):
        oracle = RandomForestRegressor(100, max_depth=16, random_state=0)
        oracle.set_params(max_features=None if features == "all" else features)
        theirs = np.abs(oracle.fit(x[:rows], y[:rows]).predict(x[rows:]) - y[rows:]).mean()
        train(x[:rows], y[:rows], "--trees", 100, "--split-features", features)
        self.assertAlmostEqual(np.abs(predict(x[rows:]) - y[rows:]).mean() / theirs, 1, delta=0.02)

    def test_a_forest_has_the_same_error(self):
        x, y = make_friedman1(4000, 18, noise=1, random_state=0)
        for features in ("all", "sqrt"):
            self.assert_forest_is_as_good(np.exp(8 * x), y, 1000, features)

    def test_bins_do_not_blur_a_smooth_function(self):
        x = np.random.default_rng(0).random((9000, 1))
        self.assert_forest_is_as_good(x, np.sin(9 * x[:, 0]), 5000, "all")

    def test_a_network_takes_the_same_steps(self):
        """With all rows in one batch, their order does not matter."""
        x, y = make_friedman1(50, 7, random_state=0)
        for last in ("linear", "sigmoid"):
            recipe = ["--kind", "mlp", "--layers", "70,19", "--last", last, "--patience", 0]
            train(x, y, *recipe, "--epochs", 1, "--rate", 1e-8)
            start = tensors("model")
            weights = [start[f"weights.{i}"].requires_grad_() for i in range(3)]
            biases = [start[f"biases.{i}"].requires_grad_() for i in range(3)]
            optimiser = torch.optim.Adam(weights + biases, 0.003)
            scaler = MinMaxScaler().fit(y[:, None])
            for _ in range(31):
                signal = torch.tensor(MinMaxScaler().fit_transform(x)).float()
                for i in range(3):
                    signal = (signal.relu() if i else signal) @ weights[i] + biases[i]
                output = signal.sigmoid() if last == "sigmoid" else signal
                optimiser.zero_grad()
                (output - torch.tensor(scaler.transform(y[:, None]))).square().mean().backward()
                optimiser.step()
            train(x, y, *recipe, "--epochs", 30, "--rate", 0.003)
            expected = scaler.inverse_transform(output.detach().numpy()).ravel()
            np.testing.assert_allclose(predict(x), expected, atol=0.01)

    def test_dbscan_gives_the_same_labels(self):
        for rows, width, eps, least in ((1500, 2, 0.06, 5), (700, 21, 1.1, 9), (33, 3, 0.4, 1)):
            x = make_blobs(rows, width, centers=6, cluster_std=1.2, random_state=0)[0]
            frame(x).to_csv("points.csv", index=False)
            table = tool("cluster", "--rows", "--eps", eps, "--min-points", least, "points.csv")
            expected = DBSCAN(eps, min_samples=least).fit_predict(StandardScaler().fit_transform(x))
            self.assertGreater(expected.max(), 2)
            self.assertEqual([int(row.split(",")[1]) for row in table.split()[1:]], list(expected))


class Thesis(torch.nn.Module):
    def __init__(self, activation):
        super().__init__()
        self.activation = activation
        self.hidden = torch.nn.Linear(6, 40)
        self.dropout = torch.nn.Dropout()
        self.last = torch.nn.Linear(40, 1, bias=False)

    def forward(self, x):
        return torch.sigmoid(self.last(self.dropout(self.activation(self.hidden(x)))))


class Importing(unittest.TestCase):
    def setUp(self):
        warnings.filterwarnings("ignore", "Stochastic Optimizer")
        torch.manual_seed(0)
        x, y = make_friedman1(400, 6, random_state=0)
        self.x, self.y, self.unseen = frame(1000 * x[:200]), y[:200], frame(1000 * x[200:])

    def assert_imports(self, expected):
        tool("import", "--cpu", "EPYC", "-o", "model", "export")
        np.testing.assert_allclose(predict(self.unseen.to_numpy()), np.ravel(expected), atol=2e-4)
        self.assertIn(b'"cpu":"EPYC"', Path("model").read_bytes())

    def test_scikit_learn(self):
        network = MLPRegressor((30, 20), max_iter=20, random_state=0)
        for estimator in (
            RandomForestRegressor(10, random_state=0),
            GridSearchCV(ExtraTreesRegressor(5, random_state=0), {"max_depth": [2, 9]}, cv=2),
            make_pipeline(StandardScaler(), RandomForestRegressor(3, random_state=0)),
            TransformedTargetRegressor(
                make_pipeline(MinMaxScaler(), network), transformer=StandardScaler()
            ),
        ):
            export_sklearn(estimator.fit(self.x, self.y), "export", samples=self.x, target="y")
            self.assert_imports(estimator.predict(self.unseen))

    def export_thesis(self, module):
        scalers = {"input_scaler": (0, 1000), "target_scaler": (100, 200)}
        export_torch(module, "export", samples=self.x, target="y", sigmoid=True, **scalers)

    def test_pytorch(self):
        module = Thesis(torch.relu)
        self.export_thesis(module)
        unseen = torch.tensor(self.unseen.to_numpy() / 1000).float()
        self.assert_imports(100 + 100 * module.eval()(unseen).detach().numpy())

    def test_what_would_mispredict_is_refused(self):
        self.export_thesis(Thesis(torch.tanh))
        with self.assertRaisesRegex(RuntimeError, "for sample 1 it predicts"):
            tool("import", "-o", "model", "export")
        with self.assertRaisesRegex(RuntimeError, "'pcap-mpi import' must check first"):
            tool("predict", "export", "/dev/null")
        boosted = GradientBoostingRegressor(n_estimators=2).fit(self.x, self.y)
        with self.assertRaisesRegex(ValueError, "GradientBoostingRegressor"):
            export_sklearn(boosted, "export", samples=self.x, target="y")
        Path("pickle").write_bytes(pickle.dumps(boosted))
        with self.assertRaisesRegex(RuntimeError, "needs pcap_mpi_export.py"):
            tool("import", "-o", "model", "pickle")


if __name__ == "__main__":
    unittest.main()
