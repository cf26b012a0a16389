"""The numbers in a step's settings, whatever holds them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def numbers(values: Any) -> Floats:
    """A number, a sequence, an array or a tensor on any device, as a flat array."""
    return np.array(values.tolist() if hasattr(values, "tolist") else values, dtype=np.float64).ravel()
