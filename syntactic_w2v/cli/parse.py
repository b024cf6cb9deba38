"""`syntactic-w2v parse`."""

import warnings
from typing import Any

import click

from ..corpus import Corpus
from ..corpus.parsing import read_summary
from ..corpus.parsing.options import LOADERS, ParseOptions
from ..corpus.parsing.reading import DOCUMENT_UNITS
from ..corpus.parsing.run import SummaryWarning
from .notices import counts_table
from .scheduler import scheduler_option


@click.command("parse", short_help="Parse raw text into a corpus, with Stanza or spaCy.")
@click.argument("paths", nargs=-1, required=True)
@click.option("-o", "--out", required=True, metavar="FOLDER", help="Where the corpus goes.")
@click.option("--lang", default=ParseOptions.lang, help="The language's code.")
@click.option(
    "--parser",
    type=click.Choice(list(LOADERS), case_sensitive=False),
    default=ParseOptions.parser,
    help="spaCy is the faster.",
)
@click.option(
    "--package", metavar="NAME", help="Other models than the default, such as craft or en_core_web_lg."
)
@click.option("--model-dir", metavar="FOLDER", help="Stanza's model folder, or a saved spaCy pipeline.")
@click.option(
    "--field",
    metavar="NAME",
    help="Read JSON Lines, with the text in this field.  [default: text, for .jsonl]",
)
@click.option(
    "--document",
    type=click.Choice(DOCUMENT_UNITS, case_sensitive=False),
    default="paragraph",
    help="What one document is in a text file.",
)
@click.option("--pretokenized", is_flag=True, help="Each line is a sentence, with spaces between its tokens.")
@click.option(
    "--max-sentence-length", default=ParseOptions.max_sentence_length, help="Split sentences of more words."
)
@click.option("--shard-size", default=ParseOptions.shard_size, help="Characters parsed and saved at a time.")
@click.option("--limit", type=int, metavar="N", help="Parse only the first N documents.")
@click.option(
    "--workers",
    type=int,
    help="Processes, each with its own parser.  [default: one for each core; 1 on a GPU]",
)
@click.option("--threads", default=ParseOptions.threads, help="PyTorch's threads in each worker.")
@click.option("--progress/--no-progress", default=None, help="Show a progress bar.  [default: in a terminal]")
@scheduler_option
def command(paths: tuple[str, ...], out: str, **options: Any) -> None:
    """Parse text or JSON Lines into a corpus. PATHS are files (.gz, .bz2 and .xz too), folders or globs.

    If it is stopped, run the same command again and it goes on from the shards that it had finished.
    """
    with warnings.catch_warnings(action="ignore", category=SummaryWarning):
        Corpus.from_text_files(paths, out=out, **options)
    summary = read_summary(out)
    rows = {
        "documents": summary.n_documents,
        "sentences": summary.n_sentences,
        "words": summary.n_words,
        "long sentences split": summary.n_split,
    }
    click.echo(counts_table(f"Parsed into {out}", rows))
