"""What the commands say: the library's warnings, and counts."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import click


def warn(message: object) -> None:
    click.echo(f"Warning: {message}", err=True)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


_HANDLER = _Handler(logging.WARNING)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print each warning, raised or logged, as one line without its place in the source."""
    logger = logging.getLogger("syntactic_w2v")
    logger.addHandler(_HANDLER)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(message)
            yield
    finally:
        logger.removeHandler(_HANDLER)


def counts_table(title: str, counts: Mapping[str, int]) -> str:
    return "\n".join([title, *(f"  {name:<21}{count:>14,}" for name, count in counts.items())])
