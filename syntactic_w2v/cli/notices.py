"""The library's warnings, as a command shows them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import click


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print each warning as one line, without the place in the source. Also a decorator."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
        yield
