"""The `syntactic-w2v` command. Each subcommand is the `command` of the module that has its name."""

import importlib
from typing import Any

import click

from ..release import version
from ..storage.system import prepare_output
from .notices import plain_warnings

COMMANDS = [
    "parse",
    "compile",
    "pairs",
    "train",
    "evaluate",
    "study",
    "compare",
    "timeline",
    "regress",
    "word2vecf",
]


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        prepare_output()
        # On Windows click would expand every argument, even a formula such as "~ party", and quoted globs too.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f".{cmd_name}", __name__).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with plain_warnings():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader, such as `head`, has left.
        except (ValueError, OSError, ModuleNotFoundError, FloatingPointError, MemoryError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(version(), prog_name="syntactic-w2v")
def main() -> None:
    """Train and compare word embeddings from any notion of context."""
