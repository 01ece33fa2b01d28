"""Exports models trained in scikit-learn or PyTorch, for `pcap-mpi import`.

Call it where the model is in memory, so that no pickle has to travel:

    from pcap_mpi_export import export_sklearn
    export_sklearn(forest, "forest.export", samples=X, target="label_cap_w")

The file carries sample rows and the library's own predictions for them. The import repeats
those, so whatever this module misreads in a model is refused there.
"""

from __future__ import annotations

import copy
import json
import os
import struct
import zlib
from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["export_sklearn", "export_torch"]

MOST_SAMPLES = 1000
NODE_FEATURE_BITS = 11
MOST_TREE_NODES = 1 << (32 - NODE_FEATURE_BITS)

Array = NDArray[Any]


@dataclass
class _Scaling:
    """Turns x into (x - offset) * scale."""

    offset: Array
    scale: Array


@dataclass
class _Body:
    metadata: dict[str, str]
    tensors: dict[str, Array]


def export_sklearn(
    estimator: Any,
    path: str | os.PathLike[str],
    *,
    samples: ArrayLike,
    target: str,
    features: Sequence[str] | None = None,
) -> None:
    """Exports a fitted regressor with one output.

    It may be a random forest, extra trees, a decision tree or an MLPRegressor with ReLU; behind
    linear scalers in a Pipeline; within a TransformedTargetRegressor or a finished search.
    `samples` are unscaled rows, such as the training data. A DataFrame names its own `features`.
    """
    rows, names = _choose_samples(samples, features)
    inputs, output = _scaling_of([], len(names)), _scaling_of([], 1)
    model = estimator
    while True:
        if hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif hasattr(model, "regressor_"):
            output = _then(output, _scaling_of([model.transformer_], 1))
            model = model.regressor_
        elif hasattr(model, "steps"):
            inputs = _then(inputs, _scaling_of([step for _, step in model.steps[:-1]], len(names)))
            model = model.steps[-1][1]
        else:
            break

    kind = type(model).__name__
    if kind in ("RandomForestRegressor", "ExtraTreesRegressor"):
        body = _forest([tree.tree_ for tree in model.estimators_], inputs, output)
    elif kind in ("DecisionTreeRegressor", "ExtraTreeRegressor"):
        body = _forest([model.tree_], inputs, output)
    elif kind == "MLPRegressor" and model.activation == "relu":
        body = _network(list(zip(model.coefs_, model.intercepts_)), False, inputs, output)
    else:
        raise ValueError(f"cannot export a {kind}: only forests and ReLU networks for regression")
    _write(path, body, names, target, rows, estimator.predict(_as_fitted(estimator, rows)))


def export_torch(
    module: Any,
    path: str | os.PathLike[str],
    *,
    samples: ArrayLike,
    target: str,
    features: Sequence[str] | None = None,
    input_scaler: Any = None,
    target_scaler: Any = None,
    sigmoid: bool | None = None,
) -> None:
    """Exports Linear layers, in the order in which they were defined, with ReLU between them.

    `samples` are unscaled rows. The scalers are those that the training data went through: fitted
    ones from scikit-learn, or the pair (minimum, maximum) for min-max scaling. `sigmoid` tells
    whether one follows the last layer; it is needed only if that is no torch.nn.Sigmoid.
    """
    import torch

    rows, names = _choose_samples(samples, features)
    inputs, output = _scaling_of([input_scaler], len(names)), _scaling_of([target_scaler], 1)
    module = copy.deepcopy(module).cpu().float().eval()
    if sigmoid is None:
        sigmoid = any(isinstance(part, torch.nn.Sigmoid) for part in module.modules())
    layers = []
    for part in module.modules():
        if isinstance(part, torch.nn.Linear):
            biases = torch.zeros(part.out_features) if part.bias is None else part.bias
            layers.append((part.weight.detach().numpy().T, biases.detach().numpy()))
    if not layers:
        raise ValueError("the module has no torch.nn.Linear layer")
    with torch.no_grad():
        scaled = torch.tensor((rows - inputs.offset) * inputs.scale, dtype=torch.float32)
        predictions = module(scaled).double().numpy() / output.scale + output.offset
    _write(path, _network(layers, sigmoid, inputs, output), names, target, rows, predictions)


def _choose_samples(samples: ArrayLike, features: Sequence[str] | None) -> tuple[Array, list[str]]:
    """Evenly spaced complete rows, rounded to the floats that a model takes."""
    names = list(getattr(samples, "columns", []) if features is None else features)
    if hasattr(samples, "columns"):
        samples = getattr(samples, "loc")[:, names]
    rows = np.asarray(samples, dtype=np.float32).astype(np.float64)
    if rows.ndim != 2 or rows.shape[1] != len(names):
        raise ValueError(f"samples of shape {rows.shape} need a name in `features` for each column")
    rows = rows[np.isfinite(rows).all(axis=1)]
    if not len(rows):
        raise ValueError("no sample is free of missing values")
    return rows[:: -(-len(rows) // MOST_SAMPLES)], [str(name) for name in names]


def _as_fitted(estimator: Any, rows: Array) -> Any:
    """An estimator that was fitted on a DataFrame expects one."""
    if not hasattr(estimator, "feature_names_in_"):
        return rows
    import pandas

    return pandas.DataFrame(rows, columns=estimator.feature_names_in_)


def _then(first: _Scaling, second: _Scaling) -> _Scaling:
    return _Scaling(first.offset + second.offset / first.scale, first.scale * second.scale)


def _scaling_of(scalers: Sequence[Any], width: int) -> _Scaling:
    zeros, ones = np.zeros(width), np.ones(width)
    scaling = _Scaling(zeros, ones)
    for scaler in scalers:
        kind = type(scaler).__name__
        if scaler is None or isinstance(scaler, str):  # a Pipeline's "passthrough"
            continue
        if isinstance(scaler, (tuple, list)):
            low, high = (np.asarray(bound, dtype=np.float64) + zeros for bound in scaler)
            step = _Scaling(low, 1 / np.where(high > low, high - low, 1))
        elif kind == "MinMaxScaler":
            step = _Scaling(-scaler.min_ / scaler.scale_, scaler.scale_)
        elif kind == "StandardScaler":
            step = _Scaling(
                scaler.mean_ if scaler.with_mean else zeros,
                1 / scaler.scale_ if scaler.with_std else ones,
            )
        else:
            raise ValueError(f"cannot export a {kind}: only MinMaxScaler and StandardScaler")
        scaling = _then(scaling, step)
    return scaling


def _tree_nodes(tree: Any, inputs: _Scaling, output: _Scaling) -> Array:
    if tree.value.shape[1] != 1:
        raise ValueError("cannot export a model with several outputs")
    if tree.node_count > MOST_TREE_NODES:
        raise ValueError(f"a tree has more than {MOST_TREE_NODES} nodes; lower max_depth")
    # Level by level, which puts each right child just after the left.
    levels = [np.array([0])]
    while len(splits := levels[-1][tree.children_left[levels[-1]] >= 0]):
        children = tree.children_left[splits], tree.children_right[splits]
        levels.append(np.stack(children, 1).ravel())
    order = np.concatenate(levels)
    is_split = tree.children_left[order] >= 0
    feature = np.where(is_split, tree.feature[order], 0)
    distance = 2 * np.cumsum(is_split) - 1 - np.arange(len(order))

    # A float is at most a threshold exactly if it is at most the threshold rounded down.
    exact = tree.threshold[order] / inputs.scale[feature] + inputs.offset[feature]
    exact = np.minimum(exact, np.finfo(np.float32).max)
    nearest = exact.astype(np.float32)
    threshold = np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    leaf = tree.value[order, 0, 0] / output.scale + output.offset
    values = np.where(is_split, threshold, leaf).astype("<f4")
    links = np.where(is_split, distance << NODE_FEATURE_BITS | feature + 1, 0).astype("<u4")
    return np.stack([values.view("<u4"), links], 1)


def _forest(trees: Sequence[Any], inputs: _Scaling, output: _Scaling) -> _Body:
    nodes = [_tree_nodes(tree, inputs, output) for tree in trees]
    roots = np.cumsum([0] + [len(tree) for tree in nodes[:-1]]).astype("<u4")
    return _Body({"kind": "forest"}, {"nodes": np.concatenate(nodes), "roots": roots})


def _network(
    layers: Sequence[tuple[Array, Array]], sigmoid: bool, inputs: _Scaling, output: _Scaling
) -> _Body:
    tensors = {
        "input_offsets": inputs.offset,
        "input_scales": inputs.scale,
        "output_scaling": np.concatenate([output.offset, 1 / output.scale]),
    }
    for index, (weights, biases) in enumerate(layers):
        tensors[f"weights.{index}"] = weights
        tensors[f"biases.{index}"] = biases
    return _Body({"kind": "mlp", "output": "sigmoid" if sigmoid else "linear"}, tensors)


def _write(
    path: str | os.PathLike[str],
    body: _Body,
    features: list[str],
    target: str,
    samples: Array,
    predictions: Array,
) -> None:
    if predictions.size != len(samples):
        raise ValueError("cannot export a model with several outputs")
    tensors = {**body.tensors, "samples": samples, "sample_predictions": predictions.ravel()}
    metadata = {"format_version": "1", "target": target, "cpu": "", "origin": "measured"}
    header: dict[str, Any] = {
        "__metadata__": {**metadata, **body.metadata, "features": json.dumps(features)}
    }
    data = bytearray()
    for name, tensor in {**tensors, "checksum": np.zeros(1, "<u4")}.items():
        is_whole, start = tensor.dtype.kind == "u", len(data)
        data += tensor.astype("<u4" if is_whole else "<f4").tobytes()
        header[name] = {
            "dtype": "U32" if is_whole else "F32",
            "shape": tensor.shape,
            "data_offsets": [start, len(data)],
        }
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    content = struct.pack("<Q", len(text)) + text + data[:-4]
    with open(path, "wb") as file:
        file.write(content)
        file.write(struct.pack("<I", zlib.crc32(content)))
