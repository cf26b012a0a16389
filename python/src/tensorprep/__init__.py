"""Exports a preprocessing pipeline, so that tensorprep gives the same numbers in a browser."""

from ._export import export
from ._steps import ExportError

__all__ = ["ExportError", "export"]
