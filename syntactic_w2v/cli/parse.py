"""`syntactic-w2v parse`."""

import warnings
from typing import Any

import click

from ..corpus import Corpus
from ..corpus.fast import FastParser
from ..corpus.inputs import find_files
from ..corpus.parsing import read_summary
from ..corpus.parsing.options import LOADERS, ParseOptions
from ..corpus.parsing.reading import DOCUMENT_UNITS, FOLDER_SUFFIXES, OTHER_SUFFIXES, TABLE_SUFFIXES
from ..corpus.parsing.run import FAST_SHARD_SIZE, SHARD_SIZE
from ..corpus.parsing.sampling import SAMPLE_WORDS
from ..errors import SummaryWarning
from ..storage.streams import plain_suffix
from .notices import counts_table
from .scheduler import scheduler_option


class _ParseCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--fast` takes what follows only if that is a number, and so may stand before a path."""
        filled = [
            "--fast=default" if word == "--fast" and not after.replace("_", "").isdigit() else word
            for word, after in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(ctx, filled)


def _fast_option(context: click.Context, option: click.Parameter, value: Any) -> bool | int:
    if value is None:
        return False
    return True if value == "default" else click.INT.convert(value, option, context)


@click.command("parse", cls=_ParseCommand, short_help="Parse raw text or a table into a corpus.")
@click.argument("paths", nargs=-1, required=True)
@click.option("-o", "--out", required=True, metavar="FOLDER", help="Where the corpus goes.")
@click.option("--lang", help="The language's code.  [default: en]")
@click.option(
    "--parser",
    type=click.Choice([*LOADERS, "none"], case_sensitive=False),
    default=ParseOptions.parser,
    help="spaCy is faster than Stanza. With none, the text is only tokenized.",
)
@click.option(
    "--fast",
    callback=_fast_option,
    metavar="[WORDS]",
    help=f"Let the parser read only a sample, of {SAMPLE_WORDS:,} words by default, and teach a fast one.",
)
@click.option(
    "--package", metavar="NAME", help="Other models than the default, such as craft or en_core_web_lg."
)
@click.option("--model-dir", metavar="FOLDER", help="Stanza's model folder, or a saved spaCy pipeline.")
@click.option("--pipeline", metavar="FILE", help="Parse with this saved FastParser.")
@click.option(
    "--text",
    metavar="COLUMN",
    help="Read tables, with the text in this column, and keep the others.  [default: text, for tables]",
)
@click.option(
    "--field",
    metavar="NAME",
    help="Read JSON, and keep only the text in this field, such as post.body.  [default: text, for JSON]",
)
@click.option(
    "--document",
    type=click.Choice(DOCUMENT_UNITS, case_sensitive=False),
    default="paragraph",
    help="What one document is in a text file.",
)
@click.option("--encoding", default="utf-8", help="That of the files, such as cp1252 or utf-16.")
@click.option(
    "--clean/--no-clean",
    default=ParseOptions.clean,
    help="First mend apostrophes, ligatures, broken words, HTML and the like.",
)
@click.option("--pretokenized", is_flag=True, help="Each line is a sentence, with spaces between its tokens.")
@click.option(
    "--max-sentence-length", default=ParseOptions.max_sentence_length, help="Split sentences of more words."
)
@click.option(
    "--shard-size",
    type=int,
    help=f"Characters parsed and saved at a time.  [default: {SHARD_SIZE:,}; {FAST_SHARD_SIZE:,} for a fast parser]",
)
@click.option("--limit", type=int, metavar="N", help="Parse only the first N documents.")
@click.option(
    "--workers", type=int, help="How many parse at once.  [default: as cores and memory allow; 1 on a GPU]"
)
@click.option("--threads", default=ParseOptions.threads, help="Threads for arithmetic in each worker.")
@click.option("--progress/--no-progress", default=None, help="Show a progress bar.  [default: in a terminal]")
@scheduler_option
def command(
    paths: tuple[str, ...], out: str, text: str | None, field: str | None, document: Any, **options: Any
) -> None:
    """Parse text, JSON or tables into a corpus. PATHS are files (compressed too), folders, zips, tars or globs.

    If it is stopped, run the same command again and it goes on from the shards that it had finished.
    """
    if text is not None and field is not None:
        raise click.UsageError("Give --text to keep the other columns, or --field not to, but not both.")
    options["parser"] = None if options["parser"] == "none" else options["parser"]
    options["pipeline"] = options["pipeline"] and FastParser.load(options["pipeline"])
    with warnings.catch_warnings(action="ignore", category=SummaryWarning):
        if text is not None or _are_tables(paths):
            Corpus.from_table(paths, text or field or "text", out=out, **options)
        else:
            Corpus.from_text_files(paths, field=field, document=document, out=out, **options)
    summary = read_summary(out)
    rows = {
        "documents": summary.n_documents,
        **({"empty rows skipped": summary.n_empty} if summary.n_empty else {}),
        "sentences": summary.n_sentences,
        "words": summary.n_words,
        "long sentences split": summary.n_split,
    }
    click.echo(counts_table(f"Parsed into {out}", rows))
    if summary.cleaned:
        click.echo(counts_table("Changed by cleaning", summary.cleaned))
    if summary.agreement:
        click.echo("The fast parser's agreement with its teacher, on sentences that it did not learn from")
        for name, score in summary.agreement._asdict().items():
            click.echo(f"  {name:<21}{score:>14.3f}")


def _are_tables(paths: tuple[str, ...]) -> bool:
    """Whether they name tables, and no text. A folder's tables may have metadata or archives beside them."""
    files = find_files(
        paths, suffixes=FOLDER_SUFFIXES, otherwise=TABLE_SUFFIXES + OTHER_SUFFIXES, kind="text"
    )
    suffixes = set(map(plain_suffix, files))
    return bool(suffixes & {*TABLE_SUFFIXES}) and suffixes <= {*TABLE_SUFFIXES, *OTHER_SUFFIXES}
