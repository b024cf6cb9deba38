"""`syntactic-w2v pairs`."""

import sys
from typing import Any

import click

from ..pairs import Pairs
from .inputs import Input
from .notices import counts_table
from .options import context_options, count_options, flag, given, input_options, token_options, worker_options
from .outputs import check_outputs
from .scheduler import scheduler_option

_SEPARATORS = {None: None, "space": " ", "tab": "\t"}
_FOR_PAIR_FILES = {"min_count", "context_min_count", "workers", "progress"}
_SHOWN = 20


@click.command("pairs", short_help="Look at the pairs that a context gives, or write them to a file.")
@input_options
@context_options
@token_options
@count_options
@click.option(
    "--head", type=click.IntRange(0), metavar="N", help=f"Show this many lines.  [default: {_SHOWN}]"
)
@click.option("--word", metavar="WORD", help="Show this word's heaviest contexts.")
@click.option("-o", "--out", metavar="FILE", help="Write all the pairs here; - is standard output.")
@click.option("--aggregate", is_flag=True, help="Write each distinct pair once, with its summed weight.")
@click.option(
    "--separator",
    type=click.Choice(["space", "tab"], case_sensitive=False),
    help="[default: space, unless a key has one]",
)
@click.option("--write-word-vocabulary", metavar="FILE", help="Write word2vecf's file of words and counts.")
@click.option("--write-context-vocabulary", metavar="FILE", help="The same for contexts.")
@worker_options
@scheduler_option
def command(
    head: int | None,
    word: str | None,
    out: str | None,
    aggregate: bool,
    separator: str | None,
    write_word_vocabulary: str | None,
    write_context_vocabulary: str | None,
    **flags: Any,
) -> None:
    """Show the first pairs of a corpus, or write all of them and their vocabularies as word2vecf reads them.

    PATHS are a compiled corpus, or CoNLL-U files, folders or globs. A summary goes to standard error.
    """
    outputs = [None if out == "-" else out, write_word_vocabulary, write_context_vocabulary]
    writes, shows = out is not None or any(outputs), head is not None or word is not None
    if (aggregate and out is None) or (separator and not writes):
        raise click.UsageError("--aggregate and --separator say how to write a file. Give one with --out.")
    if out == "-" and shows:
        raise click.UsageError("--head and --word would mix their lines with those of --out -.")
    options = given(flags)
    source = Input(options)
    for name in sorted(options.keys() - _FOR_PAIR_FILES) if source.is_pair_file else ():
        raise click.UsageError(f"{flag(name)} is for a corpus, and not for --pairs.")
    check_outputs(outputs, source.files)

    data = source.open(options)
    pairs = data if isinstance(data, Pairs) else Pairs.from_corpus(data, **options)
    _summarise(pairs)
    if shows or not writes:
        _show(pairs, word, _SHOWN if head is None else head)
    if writes:
        pairs.to_file(
            sys.stdout.buffer if out == "-" else out,
            word_vocabulary=write_word_vocabulary,
            context_vocabulary=write_context_vocabulary,
            separator=_SEPARATORS[separator],
            aggregate=aggregate,
            workers=flags["workers"],
            progress=flags["progress"],
        )


def _summarise(pairs: Pairs) -> None:
    rows = {
        "pairs": len(pairs),
        "words": len(pairs.words),
        "contexts": len(pairs.contexts),
        "words without a pair": len(pairs.dropped_words),
    }
    title = f"Pairs by {pairs.settings['context']}" if pairs.settings else "Supplied pairs"
    click.echo(counts_table(title, rows), err=True)


def _show(pairs: Pairs, word: str | None, n: int) -> None:
    if word is None:
        lines = ["\t".join(pair) for pair in pairs.head(n)]
    else:
        try:
            lines = [f"{word}\t{context}\t{weight:.7g}" for context, weight in pairs.contexts_of(word, n)]
        except KeyError as error:
            raise click.ClickException(error.args[0]) from error
    for line in lines:
        click.echo(line)
