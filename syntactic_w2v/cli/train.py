"""`syntactic-w2v train`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ..contexts import get_context
from ..contexts.context import all_labelled
from ..pairs.renaming import renaming_notice
from ..storage.streams import plain_suffix
from .inputs import Input
from .notices import warn
from .options import (
    context_options,
    count_options,
    device_option,
    flag,
    given,
    input_options,
    taken,
    token_options,
    worker_options,
)
from .outputs import check_outputs, check_trained
from .scheduler import scheduler_option

if TYPE_CHECKING:
    from ..models.catalogue import Kind

# What each kind of model can write besides itself.
_EXPORTS = {
    "dense": ("vectors", "context_vectors", "combined_vectors"),
    "sparse": (),
    "clusters": ("paths_file",),
}
_VECTOR_SUFFIXES = (".txt", ".vec", ".bin", ".kv", ".parquet", ".safetensors")
_FOR_THE_RECIPE = (
    "paths",
    "text",
    "columns",
    "lang",
    "vector_size",
    "min_count",
    "seed",
    "workers",
    "device",
)


def _number(name: str, kind: type, text: str) -> Callable[[Any], Any]:
    """An option whose range the model checks."""
    return click.option(name, type=kind, metavar="N" if kind is int else "X", help=text)


def _file(name: str, text: str) -> Callable[[Any], Any]:
    return click.option(name, metavar="FILE", help=text)


@click.command("train", short_help="Train a model on a corpus, on plain text or on a pair file.")
@input_options
@click.option(
    "-m", "--model", default="skipgram", metavar="NAME", help="skipgram, cbow, ppmi, svd, glove or brown."
)
@click.option(
    "--recipe",
    is_flag=True,
    help="Instead of one model, train the recipe: several, fused into one set of --vectors.",
)
@click.option("-o", "--out", metavar="FILE", help="Save the whole model here.")
@_file(
    "--vectors",
    "Write the word vectors, as the name says: .txt, .vec, .bin, .kv, .npz, .parquet, .safetensors.",
)
@_file("--context-vectors", "The same for the contexts' vectors.")
@_file("--combined-vectors", "The same for each word's vector plus its vector as a context.")
@_file("--paths-file", "brown: write each word's bit string.")
@context_options
@token_options
@count_options
@_number("--vector-size", int, "Dimensions.  [default: 100, or as --pretrained]")
@_number("--epochs", int, "Passes over the data.  [default: by the data]")
@_number("--alpha", float, "The first learning rate.  [default: by the data]")
@_number("--seed", int, "The random seed.  [default: 1]")
@_number("--blocks", int, "The most threads that can train at once.  [default: by the data]")
@_number("--min-alpha", float, "skipgram, cbow: the last learning rate.  [default: 0.0001]")
@_number("--sample", float, "skipgram, cbow: the threshold for subsampling.  [default: by the data]")
@_number("--negative", int, "skipgram, cbow: negative samples.  [default: by the data; with --hs, 0]")
@_number("--ns-exponent", float, "skipgram, cbow: the power on the negatives' counts.  [default: 0.75]")
@click.option("--hs", is_flag=True, default=None, help="skipgram, cbow: use hierarchical softmax.")
@_number("--max-final-vocab", int, "skipgram, cbow: keep at most this many words, and contexts.")
@_number("--chunk-size", int, "skipgram, cbow: pairs shuffled together.  [default: by the data]")
@_number("--max-n", int, "skipgram, cbow: add character n-grams up to this long, such as 6.  [default: none]")
@_number("--min-n", int, "With --max-n: the shortest n-gram.  [default: 3]")
@_number("--bucket", int, "With --max-n: rows that the n-grams are hashed into.  [default: 2000000]")
@_file("--pretrained", "skipgram, cbow: start from these vectors, or from this model's.")
@click.option(
    "--keep-pretrained",
    is_flag=True,
    default=None,
    help="Also keep the pretrained words that the text lacks.",
)
@click.option("--allow-pickle", is_flag=True, help="Let --pretrained be a pickle, which can run any code.")
@_file(
    "--checkpoint",
    "skipgram, cbow: save the training here as it goes. If it is stopped, the same command resumes it.",
)
@_number("--checkpoint-every", float, "Seconds between checkpoints.  [default: 600, and after each epoch]")
@_number("--shift", float, "ppmi, svd: subtract the log of this from each PMI.  [default: 1]")
@_number("--smoothing", float, "ppmi, svd: the power on the contexts' counts.  [default: 0.75]")
@_number("--eigenvalue-weight", float, "svd: the power on the singular values.  [default: 0.5]")
@_number("--x-max", float, "glove: the count from which a pair has full weight.  [default: by the data]")
@_number("--exponent", float, "glove: the power in the weighting.  [default: 0.75]")
@_number("--n-clusters", int, "brown: clusters.  [default: 1000]")
@device_option
@worker_options
@scheduler_option
def command(model: str, recipe: bool, allow_pickle: bool, **flags: Any) -> None:
    """Train a model, and save it, its vectors or both.

    PATHS are a compiled corpus, or CoNLL-U files, folders or globs. A summary goes to standard error.
    """
    from ..models.catalogue import model_kind

    options = given(flags)
    if allow_pickle and "pretrained" not in options:
        raise click.UsageError("--allow-pickle is for --pretrained FILE.")
    if recipe:
        return _train_recipe(options)
    kind, source = model_kind(model), Input(options)
    outputs = taken(options, ("out", *_EXPORTS[kind.output]))
    if options.get("hs"):
        options.setdefault("negative", 0)
    _check_usage(outputs, options, kind)
    check_outputs([*outputs.values(), options.get("checkpoint")], [*source.files, options.get("pretrained")])
    _check_names(outputs)

    if "pretrained" in options:
        options["pretrained"] = _read_pretrained(options["pretrained"], allow_pickle)
        options.setdefault("vector_size", options["pretrained"].vector_size)
    data = source.open(options)
    trained = kind.train(data, **options)
    check_trained(trained)
    click.echo(f"Trained {trained!r}", err=True)
    if "pretrained" in options:
        click.echo(f"  {trained.pretrained_found:,} words started from their pretrained vectors", err=True)
    if losses := getattr(trained, "losses", None):
        click.echo(f"  loss by epoch: {' '.join(f'{loss:.4g}' for loss in losses)}", err=True)
    for name, path in outputs.items():
        _write(trained, name, path)
        click.echo(f"Wrote {path}", err=True)


def _train_recipe(options: dict[str, Any]) -> None:
    from ..ensemble.recipe.blend import RecipeKeywords, train_recipe

    if click.get_current_context().get_parameter_source("model") is not ParameterSource.DEFAULT:
        raise click.UsageError("Give --model or --recipe, not both.")
    path = options.pop("vectors", None)
    if path is None:
        raise click.UsageError("The recipe gives word vectors alone. Say where they go, with --vectors.")
    for name in sorted(options.keys() - {*_FOR_THE_RECIPE, *RecipeKeywords.__annotations__}):
        raise click.UsageError(f"{flag(name)} does not apply to --recipe.")
    source = Input(options)
    check_outputs([path], source.files)
    _check_names({"vectors": path})
    vectors = train_recipe(source.open(options), **options)
    _write_vectors(vectors, path)
    click.echo(f"Wrote {len(vectors):,} vectors to {path}", err=True)


def _check_usage(outputs: dict[str, str], options: dict[str, Any], kind: "Kind") -> None:
    for name in sorted(options.keys() - set(kind.options)):
        raise click.UsageError(f"{flag(name)} does not apply to --model {kind.name}.")
    if "checkpoint_every" in options and "checkpoint" not in options:
        raise click.UsageError("--checkpoint-every needs --checkpoint FILE.")
    if not outputs:
        choices = " or ".join(map(flag, ("out", *_EXPORTS[kind.output][:1])))
        raise click.UsageError(f"Say where the result goes, with {choices}.")
    if not kind.has_context_vectors(options) and outputs.keys() & {"context_vectors", "combined_vectors"}:
        raise click.UsageError("Contexts have vectors only under negative sampling. Give --negative 5.")
    if (
        "combined_vectors" in outputs
        and "context" in options
        and all_labelled(get_context(options["context"]))
    ):
        raise click.UsageError("--combined-vectors needs contexts that are words, and these have labels.")


def _check_names(outputs: dict[str, str]) -> None:
    from ..vectors.export import check_name

    for name in outputs.keys() & _EXPORTS["dense"]:
        check_name(outputs[name])
    if "-" in outputs.values():
        raise click.UsageError(
            "- would be a file of that name here. Outside Windows, standard output is /dev/stdout."
        )
    if plain_suffix(outputs.get("out", "")) in _VECTOR_SUFFIXES:
        raise click.UsageError(
            f"--out saves the whole model, which only this library opens, and {outputs['out']} is named like "
            "a file of vectors. Give it to --vectors, or end it in .model."
        )


def _read_pretrained(path: str, allow_pickle: bool) -> Any:
    from gensim.models import KeyedVectors

    from ..vectors.reading import read_vectors

    vectors = read_vectors(path, allow_pickle=allow_pickle)
    if not isinstance(vectors, KeyedVectors):
        raise ValueError(f"{path} holds sparse vectors, and --pretrained needs dense ones. Use --model svd.")
    return vectors


def _write(model: Any, name: str, path: str) -> None:
    if name == "out":
        model.save(path)
    elif name == "paths_file":
        model.save_paths(path)
    elif name == "combined_vectors":
        _write_vectors(model.combined_vectors(), path)
    else:
        _write_vectors(model.wv if name == "vectors" else model.cv, path)


def _write_vectors(vectors: Any, path: str) -> None:
    from ..vectors.export import export_vectors

    if hasattr(vectors, "vectors_ngrams") and plain_suffix(path) != ".kv":
        click.echo(f"Note: {path} holds only the known words. A .kv file keeps the subwords too.", err=True)
    if names := export_vectors(vectors, path):
        warn(f"in {path}, {renaming_notice(names)}")
