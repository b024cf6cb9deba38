"""A parser's stages as named arrays. A name is the path of fields that leads to the array."""

import types
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_args, get_origin

import numpy as np

from .stages import Stages
from .strings import Strings


def to_arrays(value: Any, path: str = "") -> dict[str, np.ndarray]:
    if isinstance(value, np.ndarray):
        return {path.rstrip("/"): value}
    inside = (
        {field.name: getattr(value, field.name) for field in fields(value)} if is_dataclass(value) else value
    )
    return {
        name: array
        for key, each in (inside or {}).items()
        for name, array in to_arrays(each, f"{path}{key}/").items()
    }


def from_arrays(arrays: Mapping[str, np.ndarray]) -> Stages:
    """Raises a ValueError, TypeError or LookupError unless they make a sound parser."""
    tree: dict[str, Any] = {}
    for name, array in arrays.items():
        *keys, last = name.split("/")
        branch = tree
        for key in keys:
            branch = branch.setdefault(key, {})
        branch[last] = array
    stages: Stages = _built(Stages, tree)
    stages.check()
    stages.annotate(stages.tokenize(Strings.of(["A trial, of every stage."]))).block()
    return stages


def _built(kind: Any, tree: Any) -> Any:
    if isinstance(kind, types.UnionType):  # With None.
        return None if tree is None else _built(get_args(kind)[0], tree)
    if kind is np.ndarray:
        if not isinstance(tree, np.ndarray) or tree.dtype.kind not in "iu":
            raise ValueError("an array is missing, or does not hold integers")
        return tree
    if not isinstance(tree, dict):
        raise ValueError("a stage is missing")
    if get_origin(kind) is dict:
        return {key: _built(get_args(kind)[1], each) for key, each in tree.items()}
    return kind(*(_built(field.type, tree.get(field.name)) for field in fields(kind)))
