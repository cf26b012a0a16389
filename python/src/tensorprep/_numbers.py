"""Converts a step's numeric parameters to NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def numbers(values: Any) -> Floats:
    """A number, a sequence, an array or a tensor on any device, as a flat array."""
    return np.array(values.tolist() if hasattr(values, "tolist") else values, dtype=np.float64).ravel()


def implies_unit_range(mean: Any, std: Any) -> bool:
    """Whether `mean` and `std` imply inputs from 0 to 1. The identity normalisation implies no range."""
    means, stds = np.abs(numbers(mean)), np.abs(numbers(std))
    return bool(max(means.max(), stds.max()) <= 1 and (means.any() or (stds != 1).any()))
