"""Training on the CPU: every objective."""

from .backend import CpuBackend

__all__ = ["CpuBackend"]
