"""The `--scheduler` option."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ..cluster import DaskExecutor
from ..cluster.connection import is_local


def scheduler_option(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the option, and passes `command` an `executor`, which is None without it."""

    @click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Spread the work over the workers of this Dask scheduler. 'local' starts --workers of them here.",
    )
    @wraps(command)
    def run(*arguments: Any, scheduler: str | None, **options: Any) -> None:
        if scheduler is None:
            return command(*arguments, executor=None, **options)
        workers = options.get("workers") if is_local(scheduler) else None
        with DaskExecutor(scheduler, workers=workers) as executor:
            return command(*arguments, executor=executor, **options)

    return run
