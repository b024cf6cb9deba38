"""`syntactic-w2v pairs`."""

import sys
from pathlib import Path
from typing import Any

import click

from ..corpus.folder import is_corpus_folder
from ..corpus.inputs import find_files
from ..pairs import Pairs
from ..pairs.writing import check_outputs
from .notices import plain_warnings
from .options import context_option, count_options, given, token_options, vocabulary_options, worker_options
from .scheduler import scheduler_option

_SEPARATORS = {None: None, "space": " ", "tab": "\t"}
_FOR_PAIR_FILES = {"min_count", "context_min_count", "workers", "progress"}
_SHOWN = 20


@click.command("pairs", short_help="Look at the pairs that a context gives, or write them to a file.")
@click.argument("paths", nargs=-1)
@click.option("--pairs", "pair_file", metavar="FILE", help="Read a pair file instead of a corpus.")
@context_option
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
@vocabulary_options
@worker_options
@scheduler_option
@plain_warnings()
def command(
    paths: tuple[str, ...],
    pair_file: str | None,
    head: int | None,
    word: str | None,
    out: str | None,
    aggregate: bool,
    separator: str | None,
    word_vocabulary: str | None,
    context_vocabulary: str | None,
    **options: Any,
) -> None:
    """Show the first pairs of a corpus, or write all of them and their vocabularies as word2vecf reads them.

    PATHS are a compiled corpus, or CoNLL-U files, folders or globs. A summary goes to standard error.
    """
    outputs = [None if out == "-" else out, word_vocabulary, context_vocabulary]
    writes, shows = out is not None or any(outputs), head is not None or word is not None
    if bool(paths) == (pair_file is not None):
        raise click.UsageError("Give a corpus or --pairs FILE, but not both.")
    if (aggregate and out is None) or (separator and not writes):
        raise click.UsageError("--aggregate and --separator say how to write a file. Give one with --out.")
    if out == "-" and shows:
        raise click.UsageError("--head and --word would mix their lines with those of --out -.")

    pairs = _open(paths, pair_file, outputs, given(options))
    _summarise(pairs)
    if shows or not writes:
        _show(pairs, word, _SHOWN if head is None else head)
    if writes:
        pairs.to_file(
            sys.stdout.buffer if out == "-" else out,
            word_vocabulary=word_vocabulary,
            context_vocabulary=context_vocabulary,
            separator=_SEPARATORS[separator],
            aggregate=aggregate,
            workers=options["workers"],
            progress=options["progress"],
        )


def _open(
    paths: tuple[str, ...], pair_file: str | None, outputs: list[Any], options: dict[str, Any]
) -> Pairs:
    if pair_file is not None:
        for name in sorted(options.keys() - _FOR_PAIR_FILES):
            flag = "scheduler" if name == "executor" else name.replace("_", "-")
            raise click.UsageError(f"--{flag} is for a corpus, and not for --pairs.")
        check_outputs(outputs, [pair_file])
        return Pairs.from_file(pair_file, **options)
    folder = Path(paths[0]).expanduser()
    if len(paths) == 1 and folder.is_dir() and is_corpus_folder(folder):
        check_outputs(outputs, folder.iterdir())
        return Pairs.from_corpus(folder, **options)
    if "executor" in options:
        raise click.UsageError("--scheduler needs a compiled corpus. Make one with: syntactic-w2v compile")
    files = find_files(paths)
    check_outputs(outputs, files)
    return Pairs.from_corpus(files, **options)


def _summarise(pairs: Pairs) -> None:
    rows = {
        "pairs": len(pairs),
        "words": len(pairs.words),
        "contexts": len(pairs.contexts),
        "words without a pair": len(pairs.dropped_words),
    }
    click.echo(f"Pairs by {pairs.settings['context']}" if pairs.settings else "Supplied pairs", err=True)
    for name, count in rows.items():
        click.echo(f"  {name:<21}{count:>14,}", err=True)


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
