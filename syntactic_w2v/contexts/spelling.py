"""Reading a context from text, such as "window(2) + 0.5 * deps.only(relation=[nsubj, obj])".

A spelling is a small part of Python's syntax. It is parsed, and never run.
"""

import ast
import inspect
import re
import warnings
from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any

from ..arguments import one_of
from .context import Context

MAX_LENGTH = 20_000

_METHODS = ("inverted", "labelled", "unlabelled", "only", "without", "token")
_GRAMMAR = (
    "Write names joined by +, each with optional arguments, methods and a weight, as in "
    "\"window(2) + 0.5 * deps.only(relation=[nsubj, 'obl:tmod'])\"."
)
_UNREGISTERED = re.compile(r"<[^<>]+>")

Lookup = Callable[[str], Context | Callable[..., Context]]


def read_spelling(text: str, lookup: Lookup) -> Context:
    """The context that `text` spells. `lookup` gives a name's context, or the function that makes it."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"A context's spelling may have up to {MAX_LENGTH:,} characters; got {len(text):,}.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(f"({text}\n)", mode="eval")  # In brackets, it may have line breaks.
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        if function := _UNREGISTERED.search(text):
            raise ValueError(
                f"The context {function[0]} was a function without a registered name, so it cannot be read "
                "back from text. Pass the function again, or name it with register_context."
            ) from None
        raise _unreadable(text) from None
    try:
        return _Reader(text, lookup).context(tree.body)
    except RecursionError:
        raise _unreadable(text, "It is nested too deeply.") from None


def _unreadable(text: str, cause: str = _GRAMMAR) -> ValueError:
    return ValueError(f"Cannot read the context {text!r:.200}. {cause}")


class _Reader:
    def __init__(self, text: str, lookup: Lookup) -> None:
        self.text, self.lookup = text, lookup

    def context(self, node: ast.expr) -> Context:
        match node:
            case ast.BinOp(op=ast.Add()):
                return reduce(add, map(self.context, _addends(node)))
            case ast.BinOp(ast.Constant(int() | float() as weight), ast.Mult(), term) | ast.BinOp(
                term, ast.Mult(), ast.Constant(int() | float() as weight)
            ):
                return self._call("A weight", self.context(term).__mul__, [weight], {})
            case ast.Name(name):
                found = self.lookup(name)
                return found if isinstance(found, Context) else found()
            case ast.Call(ast.Name(name)):
                found = self.lookup(name)
                if isinstance(found, Context):
                    raise _unreadable(self.text, f"{name} takes no arguments.")
                return self._call(name, found, *self._arguments(node))
            case ast.Call(ast.Attribute(owner, name)):
                method = getattr(self.context(owner), one_of("method", name, _METHODS))
                return self._call(name, method, *self._arguments(node))
            case ast.Attribute(_, name):
                raise _unreadable(self.text, f"Write .{one_of('method', name, _METHODS)}() with brackets.")
        raise _unreadable(self.text)

    def _arguments(self, call: ast.Call) -> tuple[list[Any], dict[str, Any]]:
        keywords = {str(keyword.arg): self._value(keyword.value) for keyword in call.keywords}
        if len(keywords) < len(call.keywords):
            raise _unreadable(self.text, "It gives an argument twice.")
        return [self._value(argument) for argument in call.args], keywords

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value) | ast.Name(value):
                return value
            case ast.List(items) | ast.Tuple(items):
                return [self._value(item) for item in items]
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
        raise _unreadable(self.text, "An argument is a number, a name, a quoted name or a list of names.")

    def _call(self, name: str, function: Callable[..., Context], values: list[Any], keywords: Any) -> Context:
        signature = inspect.signature(function)
        try:
            signature.bind(*values, **keywords)
        except TypeError as error:
            takes = ", ".join(
                each.name + "=" * (each.kind is each.KEYWORD_ONLY) for each in signature.parameters.values()
            )
            raise _unreadable(self.text, f"{name}({takes}): {error}.") from None
        try:
            return function(*values, **keywords)
        except (TypeError, ValueError, OverflowError) as error:
            raise _unreadable(self.text, str(error)) from None


def _addends(node: ast.expr) -> list[ast.expr]:
    """The terms of a sum, without recursing once for each."""
    addends = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        addends.append(node.right)
        node = node.left
    return [node, *reversed(addends)]
