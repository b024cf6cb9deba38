"""`syntactic-w2v compile`."""

from typing import Any

import click

from ..corpus import Corpus
from ..corpus.faults import SKIP_HINT
from ..errors import InputError
from .notices import counts_table
from .options import worker_options
from .scheduler import scheduler_option


@click.command("compile", short_help="Compile CoNLL-U into a corpus that opens at once.")
@click.argument("paths", nargs=-1, required=True)
@click.option("-o", "--out", required=True, metavar="FOLDER", help="A new folder, or a corpus to replace.")
@click.option(
    "--on-error",
    type=click.Choice(["raise", "skip"], case_sensitive=False),
    default="raise",
    help="Stop at a faulty sentence, or drop it.",
)
@worker_options
@scheduler_option
def command(paths: tuple[str, ...], out: str, **options: Any) -> None:
    """Compile CoNLL-U into a corpus. PATHS are files (.gz, .bz2 and .xz too), folders or globs."""
    try:
        corpus = Corpus.from_conllu(paths, out=out, **options)
    except InputError as error:
        hint = " Pass --on-error skip to drop such sentences."
        raise click.ClickException(str(error).replace(SKIP_HINT, hint)) from error
    rows = {"sentences": corpus.n_sentences, "words": corpus.n_words, "sentences skipped": corpus.n_skipped}
    click.echo(counts_table(f"Compiled into {out}", rows))
    click.echo(f"  columns: {', '.join(sorted(corpus.columns))}")
