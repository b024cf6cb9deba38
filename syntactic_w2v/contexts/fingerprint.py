"""A hash of what a function does, which is the same in every process that defines it alike."""

import functools
import hashlib
import re
from collections.abc import Iterator, Mapping, Set
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_DEEPEST = 12
_PLAIN = (str, bytes, int, float, complex, range, np.generic, PurePath, re.Pattern, type(None))


def code_fingerprint(function: Any) -> str:
    """A hash of the code, and of the defaults, closure, globals and same-module helpers that it uses."""
    return _Hasher(getattr(function, "__module__", None)).digest(function, 0)


class _Hasher:
    def __init__(self, module: str | None) -> None:
        self.modules = {module, "__main__"}
        self.functions: set[FunctionType] = set()

    def digest(self, value: Any, depth: int) -> str:
        if isinstance(value, _PLAIN):
            return repr(value)
        parts = [self.digest(part, depth + 1) for part in self._parts(value)] if depth < _DEEPEST else []
        if isinstance(value, Set):
            parts.sort()
        return hashlib.sha256("\n".join([type(value).__name__, *parts]).encode()).hexdigest()

    def _parts(self, value: Any) -> Iterator[Any]:
        match value:
            case FunctionType():
                yield from self._function_parts(value)
            case CodeType():
                yield from (value.co_code, value.co_consts, value.co_names)
            case MethodType():
                yield from (value.__func__, value.__self__)
            case functools.partial():
                self.modules.add(getattr(value.func, "__module__", None))
                yield from (value.func, value.args, value.keywords)
            case np.ndarray():
                yield from (str(value.dtype), value.shape)
                yield value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).digest()
            case Mapping():
                yield from value.items()
            case list() | tuple() | Set():
                yield from value
            case ModuleType():
                yield value.__name__
            case type():
                yield value.__qualname__
                if value.__module__ in self.modules:
                    yield [
                        item for item in vars(value).items() if isinstance(item[1], (FunctionType, *_PLAIN))
                    ]
            case _:
                yield from (type(value), getattr(value, "__name__", None), getattr(value, "__dict__", None))

    def _function_parts(self, function: FunctionType) -> Iterator[Any]:
        if function in self.functions:
            return
        self.functions.add(function)
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield [cell.cell_contents for cell in function.__closure__ or ()]
        # A library's globals are caches and machinery, which differ from one process to the next.
        if function.__module__ in self.modules:
            names = sorted(set(_names(function.__code__)) & function.__globals__.keys())
            yield {name: function.__globals__[name] for name in names}


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
