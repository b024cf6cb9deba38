"""`syntactic-w2v compare`."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import click
import numpy as np

from ..arguments import one_of
from ..corpus import Corpus
from .findings import Outputs, background_options, output_options, ranking_options, unit_option
from .inputs import Input, expanded
from .notices import warn
from .options import clean_option, given, taken


@click.command("compare", short_help="Find the words that changed between corpora, and write a page.")
@click.argument("corpora", nargs=-1, required=True, metavar="[NAME=]CORPUS...")
@click.option(
    "--text",
    is_flag=True,
    help="Each CORPUS is plain text: a sentence on each line, with spaces between words.",
)
@clean_option
@click.option("--by", metavar="FIELD", help="Divide one corpus by this field of its documents.")
@click.option(
    "--at",
    "cuts",
    multiple=True,
    metavar="VALUE",
    help="With --by: start a new period here. May be repeated.",
)
@output_options
@unit_option
@ranking_options
@background_options
def command(
    corpora: tuple[str, ...], text: bool, by: str | None, cuts: tuple[str, ...], **options: Any
) -> None:
    """Find the words that are used differently from one corpus to another, and write them as one HTML page.

    Give two or more corpora, in order if they are periods, or one with --by. Each is a compiled corpus, or CoNLL-U
    as a file, a folder or a quoted glob.
    """
    from ..analysis import compare_corpora

    if by is None and len(corpora) == 1:  # One glob can only mean a corpus for each match.
        corpora = tuple(expanded(corpora))
    if (by is None) == (len(corpora) == 1) or (cuts and by is None):
        raise click.UsageError("Give two or more corpora, or one with --by FIELD and perhaps --at VALUE.")
    options = given(options)
    reading, inputs = taken(options, ("columns", "lang", "encoding", "clean")), {}
    for each in corpora:
        name, _, path = each.partition("=") if "=" in each and not Path(each).exists() else (each, "", each)
        if name in inputs:
            raise click.UsageError(
                f"{name} is given twice. Name each corpus, as in early=a.conllu late=b.conllu."
            )
        inputs[name] = Input(reading | ({"paths": (), "text": path} if text else {"paths": (path,)}))
    outputs = Outputs(options, [file for each in inputs.values() for file in each.files])
    opened: dict[str, Any] = {name: each.open(options) for name, each in inputs.items()}
    try:
        result = compare_corpora(opened if by is None else _divided(opened.popitem()[1], by, cuts), **options)
    except ValueError as error:
        raise click.ClickException(" ".join([str(error), *getattr(error, "__notes__", [])])) from error
    click.echo(f"{result.corpora}\n")
    outputs.write_ranking(result)


def _divided(corpus: Corpus, field: str, cuts: tuple[str, ...]) -> dict[str, Corpus]:
    """The documents with each value of `field`, or with those from each cut up to the next."""
    from ..analysis.inference.change import MOST_CORPORA
    from ..analysis.inference.periods import Clock

    documents = corpus.documents
    values = documents[one_of("field", field, list(documents))]
    if missing := int(values.isna().sum()):
        warn(f"{missing:,} documents have no {field}, and are left out.")
    if not cuts:
        distinct = sorted(values.dropna().unique())
        if len(distinct) > MOST_CORPORA:
            raise ValueError(
                f"{field} has {len(distinct):,} values. Group them into periods with --at VALUE."
            )
        return {str(value): corpus.select(values.isin([value])) for value in distinct}
    clock, times = Clock.read(corpus, field)
    edges = [(-np.inf, ""), *sorted(zip(clock.times(cuts, "--at"), cuts, strict=True)), (np.inf, "")]
    periods = {}
    for (low, first), (high, after) in pairwise(edges):
        name = (
            f"{first} until {after}" if first and after else f"from {first}" if first else f"before {after}"
        )
        if not (inside := (low <= times) & (times < high)).any():
            raise ValueError(
                f"No document's {field} is {name}. They run from {clock.name(np.nanmin(times), np.nanmax(times))}."
            )
        periods[name] = corpus.select(inside)
    return periods
