"""`syntactic-w2v regress`."""

from pathlib import Path
from typing import Any

import click

from .findings import Outputs, background_options, output_options, unit_option
from .inputs import Input
from .options import given, taken


@click.command("regress", short_help="Find who uses a word differently, and write a page.")
@click.argument("corpus", nargs=-1, required=True, metavar="CORPUS...")
@click.argument("formula")
@output_options
@unit_option
@click.option("--shuffles", type=int, metavar="N", help="How many each p-value rests on.  [default: 1000]")
@click.option("--vectors", metavar="FILE", help="Use these word vectors in place of training.")
@click.option("--transform", metavar="FILE", help="Their à la carte matrix, as a NumPy .npy file.")
@background_options
def command(corpus: tuple[str, ...], formula: str, **options: Any) -> None:
    """Regress the uses of a word on its documents' fields, and write the effects as one HTML page.

    CORPUS is a compiled corpus whose documents have fields, or CoNLL-U as files, a folder or a quoted glob.
    FORMULA is quoted, as in "immigration ~ party + year".
    """
    from ..analysis import embedding_regression
    from ..vectors.reading import read_vectors

    options = given(options)
    source = Input(taken(options, ("columns", "lang")) | {"paths": corpus})
    outputs = Outputs(options, [*source.files, options.get("vectors"), options.get("transform")])
    for name, read in ("vectors", read_vectors), ("transform", _read_matrix):
        if name in options:
            options[name] = read(options[name])
    opened: Any = source.open(options)
    try:
        result = embedding_regression(opened, formula, **options)
    except (
        KeyError,
        TypeError,
    ) as error:  # A word that does not occur, or an option that only training takes.
        raise click.ClickException(error.args[0]) from error
    outputs.write(result)


def _read_matrix(path: str) -> Any:
    from numpy.lib.format import read_array

    with Path(path).expanduser().open("rb") as file:
        try:
            return read_array(file)
        except ValueError as error:
            raise ValueError(f"{path} is not a matrix of numbers as numpy.save writes one: {error}") from None
