"""Dask as a `concurrent.futures.Executor`. Dask is imported when one is made, and not before."""

from .executor import DaskExecutor

__all__ = ["DaskExecutor"]
