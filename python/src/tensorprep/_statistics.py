"""scikit-learn's scalers and torch's batch norm, as the JSON that `fromJSON` opens. See `docs/scaling.md`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._numbers import numbers
from ._steps import Json, Refusal


def _finite(name: str, values: Any, count: int) -> list[float]:
    flat = np.broadcast_to(numbers(values), count)
    if not np.isfinite(flat).all():
        index = int(np.argmin(np.isfinite(flat)))
        raise Refusal(f"has a {name} of {flat[index]} at index {index}, and statistics must be finite")
    return [float(number) for number in flat]


def _fitted(scaler: Any, attribute: str) -> Any:
    if not hasattr(scaler, attribute):
        raise Refusal("is not fitted yet")
    return getattr(scaler, attribute)


def _scaler(scaler: Any, options: Json, **state: Any) -> Json:
    """A saved `Scaler` with the statistics that the scaler's `transform` uses, along the last axis."""
    count = max(getattr(scaler, "n_features_in_", 1), *(np.size(values) for values in state.values()))
    return {
        "version": 2,
        "class": "Scaler",
        "options": {"statistic": "dataset", **options, "eps": 0, "along": -1, "constant": "eps"},
        "state": {"dims": [count], "count": None, **{key: _finite(key, state[key], count) for key in state}},
    }


def standard_scaler(scaler: Any) -> Json:
    center = _fitted(scaler, "mean_") if scaler.with_mean else 0
    scale = _fitted(scaler, "scale_") if scaler.with_std else 1
    return _scaler(scaler, {"normtype": "robust"}, center=center, scale=scale)


def robust_scaler(scaler: Any) -> Json:
    center = _fitted(scaler, "center_") if scaler.with_centering else 0
    scale = _fitted(scaler, "scale_") if scaler.with_scaling else 1
    return _scaler(scaler, {"normtype": "robust"}, center=center, scale=scale)


def min_max_scaler(scaler: Any) -> Json:
    # Not `data_min_` and `data_max_`, which do not show that a constant feature is divided by 1.
    scale, offset = numbers(_fitted(scaler, "scale_")), numbers(scaler.min_)
    low, high = (float(end) for end in scaler.feature_range)
    options = {"normtype": "minmax", "range": [low, high], "clip": bool(scaler.clip)}
    return _scaler(scaler, options, min=(low - offset) / scale, max=(high - offset) / scale)


def max_abs_scaler(scaler: Any) -> Json:
    scale = _fitted(scaler, "scale_")
    options = {"normtype": "minmax", "range": [-1, 1], "clip": bool(getattr(scaler, "clip", False))}
    return _scaler(scaler, options, min=-scale, max=scale)


def batch_norm(layer: Any) -> Json:
    if layer.running_mean is None:
        raise Refusal("tracks no running statistics, so it has none to export")
    channels = len(layer.running_mean)
    # A frozen layer has no momentum, and gets torch's default.
    momentum = getattr(layer, "momentum", 0.1)
    entries = {
        "weight": 1 if layer.weight is None else layer.weight,
        "bias": 0 if layer.bias is None else layer.bias,
        "running_mean": layer.running_mean,
        "running_var": layer.running_var,
    }
    state: Json = {key: _finite(key, values, channels) for key, values in entries.items()}
    if momentum is None:
        state["num_batches_tracked"] = int(layer.num_batches_tracked)
    return {
        "version": 2,
        "class": "BatchNorm2d",
        "channels": channels,
        "options": {"eps": float(layer.eps), "momentum": None if momentum is None else float(momentum)},
        "state": state,
    }


STATISTICS: dict[str, Callable[[Any], Json]] = {
    "sklearn.MaxAbsScaler": max_abs_scaler,
    "sklearn.MinMaxScaler": min_max_scaler,
    "sklearn.RobustScaler": robust_scaler,
    "sklearn.StandardScaler": standard_scaler,
    "torch.BatchNorm1d": batch_norm,
    "torch.BatchNorm2d": batch_norm,
    "torch.BatchNorm3d": batch_norm,
    "torch.SyncBatchNorm": batch_norm,
    "torchvision.FrozenBatchNorm2d": batch_norm,
}
