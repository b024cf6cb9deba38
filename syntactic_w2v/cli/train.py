"""`syntactic-w2v train`."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..corpus import open_corpus
from ..corpus.folder import is_corpus_folder
from ..corpus.inputs import find_files
from ..pairs import Pairs
from ..pairs.writing import check_outputs
from .options import context_option, count_options, given, token_options, vocabulary_options, worker_options
from .scheduler import scheduler_option

# What each kind of model can write besides itself.
_DENSE = ("vectors", "context_vectors", "combined_vectors")
_EXPORTS = {"ppmi": (), "brown": ("paths_file",)}
_FOR_PAIR_FILES = ("word_vocabulary", "context_vocabulary")
_FOR_THE_RECIPE = ("vector_size", "min_count", "seed", "workers", "progress")


def _number(flag: str, kind: type, text: str) -> Callable[[Any], Any]:
    """An option whose range the model checks."""
    return click.option(flag, type=kind, metavar="N" if kind is int else "X", help=text)


def _file(flag: str, text: str) -> Callable[[Any], Any]:
    return click.option(flag, metavar="FILE", help=text)


@click.command("train", short_help="Train a model on a corpus, on plain text or on a pair file.")
@click.argument("paths", nargs=-1)
@_file("--text", "Read plain text instead: one sentence on each line, with spaces between its words.")
@_file("--pairs", "Read a pair file instead.")
@vocabulary_options
@click.option(
    "-m", "--model", default="skipgram", metavar="NAME", help="skipgram, cbow, ppmi, svd, glove or brown."
)
@click.option(
    "--recipe",
    is_flag=True,
    help="Instead of one model, train the recipe: several, fused into one set of --vectors.",
)
@click.option("-o", "--out", metavar="FILE", help="Save the whole model here.")
@_file("--vectors", "Write the word vectors: .bin is word2vec's binary format, .kv gensim's, all else text.")
@_file("--context-vectors", "The same for the contexts' vectors.")
@_file("--combined-vectors", "The same for each word's vector plus its vector as a context.")
@_file("--paths-file", "brown: write each word's bit string.")
@context_option
@_number("--window", int, "The size of a window that does not spell its own.  [default: 5]")
@token_options
@count_options
@_number("--vector-size", int, "Dimensions.  [default: 100, or as --pretrained]")
@_number("--epochs", int, "Passes over the data.  [default: 5; glove: 25]")
@_number("--alpha", float, "The first learning rate.  [default: 0.025; glove: 0.05]")
@_number("--seed", int, "The random seed.  [default: 1]")
@_number("--blocks", int, "The most threads that can train at once.  [default: by the data]")
@_number("--min-alpha", float, "skipgram, cbow: the last learning rate.  [default: 0.0001]")
@_number("--sample", float, "skipgram, cbow: the threshold for subsampling.  [default: 0.001]")
@_number("--negative", int, "skipgram, cbow: negative samples.  [default: 5; with --hs, 0]")
@_number("--ns-exponent", float, "skipgram, cbow: the power on the negatives' counts.  [default: 0.75]")
@click.option("--hs", is_flag=True, default=None, help="skipgram, cbow: use hierarchical softmax.")
@_number("--max-final-vocab", int, "skipgram, cbow: keep at most this many words, and contexts.")
@_number("--chunk-size", int, "skipgram, cbow: pairs shuffled together.  [default: by the data]")
@_number("--max-n", int, "skipgram, cbow: add character n-grams up to this long, such as 6.  [default: none]")
@_number("--min-n", int, "With --max-n: the shortest n-gram.  [default: 3]")
@_number("--bucket", int, "With --max-n: rows that the n-grams are hashed into.  [default: 2000000]")
@_file("--pretrained", "skipgram, cbow: start from these vectors, or from this model's.")
@_file("--checkpoint", "skipgram, cbow: keep the run here. If it is killed, the same command resumes it.")
@_number("--checkpoint-every", float, "Seconds between checkpoints.  [default: 600, and after each epoch]")
@_number("--shift", float, "ppmi, svd: subtract the log of this from each PMI.  [default: 1]")
@_number("--smoothing", float, "ppmi, svd: the power on the contexts' counts.  [default: 0.75]")
@_number("--eigenvalue-weight", float, "svd: the power on the singular values.  [default: 0.5]")
@_number("--x-max", float, "glove: the count from which a pair has full weight.  [default: 100]")
@_number("--exponent", float, "glove: the power in the weighting.  [default: 0.75]")
@_number("--n-clusters", int, "brown: clusters.  [default: 1000]")
@worker_options
@scheduler_option
def command(paths: tuple[str, ...], model: str, recipe: bool, **flags: Any) -> None:
    """Train a model, and save it, its vectors or both.

    PATHS are a compiled corpus, or CoNLL-U files, folders or globs. A summary goes to standard error.
    """
    from ..models.catalogue import model_kind

    if recipe:
        return _train_recipe(paths, given(flags))
    kind, options = model_kind(model), given(flags)
    inputs = _taken(options, ("text", "pairs", *_FOR_PAIR_FILES))
    outputs = _taken(options, ("out", *_EXPORTS.get(kind.name, _DENSE)))
    _check_usage(paths, inputs, outputs, options, kind)
    source = _corpus_source(paths)
    read = _files_read(source, inputs)
    check_outputs([*outputs.values(), options.get("checkpoint")], [*read, options.get("pretrained")])

    if options.get("hs"):
        options.setdefault("negative", 0)
    if options.get("negative") == 0 and outputs.keys() & {"context_vectors", "combined_vectors"}:
        raise click.UsageError("Contexts have vectors only under negative sampling. Give --negative 5.")
    if "pretrained" in options:
        from ..models.vector_files import read_vectors

        options["pretrained"] = read_vectors(options["pretrained"])
        options.setdefault("vector_size", getattr(options["pretrained"], "vector_size", 100))
    data = _open(source, inputs, options)
    trained = kind.train(data, **options)
    click.echo(f"Trained {trained!r}", err=True)
    if losses := getattr(trained, "losses", None):
        click.echo(f"  loss by epoch: {' '.join(f'{loss:.4g}' for loss in losses)}", err=True)
    for name, path in outputs.items():
        _write(trained, name, path)
        click.echo(f"Wrote {path}", err=True)


def _train_recipe(paths: tuple[str, ...], options: dict[str, Any]) -> None:
    from ..ensemble import train_recipe

    if click.get_current_context().get_parameter_source("model") is not ParameterSource.DEFAULT:
        raise click.UsageError("Give --model or --recipe, not both.")
    inputs, path = _taken(options, ("text",)), options.pop("vectors", None)
    if path is None:
        raise click.UsageError("The recipe gives word vectors alone. Say where they go, with --vectors.")
    for name in sorted(options.keys() - set(_FOR_THE_RECIPE)):
        raise click.UsageError(f"{_flag(name.replace('executor', 'scheduler'))} does not apply to --recipe.")
    if bool(paths) == bool(inputs):
        raise click.UsageError("Give one of: a corpus, --text FILE.")
    source = _corpus_source(paths)
    check_outputs([path], _files_read(source, inputs))
    vectors = train_recipe(_open(source, inputs, options), **options)
    _write_vectors(vectors, path)
    click.echo(f"Wrote {len(vectors):,} vectors to {path}", err=True)


def _files_read(source: Path | list[Path], inputs: dict[str, str]) -> list[Any]:
    return [*(source.iterdir() if isinstance(source, Path) else source), *inputs.values()]


def _taken(options: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _check_usage(
    paths: tuple[str, ...],
    inputs: dict[str, str],
    outputs: dict[str, str],
    options: dict[str, Any],
    kind: Any,
) -> None:
    if bool(paths) + ("text" in inputs) + ("pairs" in inputs) != 1:
        raise click.UsageError("Give one of: a corpus, --text FILE, --pairs FILE.")
    if "pairs" not in inputs and inputs.keys() & set(_FOR_PAIR_FILES):
        raise click.UsageError("Vocabulary files go with --pairs.")
    for name in sorted(options.keys() - set(kind.options)):
        raise click.UsageError(f"{_flag(name)} does not apply to --model {kind.name}.")
    if "checkpoint_every" in options and "checkpoint" not in options:
        raise click.UsageError("--checkpoint-every needs --checkpoint FILE.")
    if not outputs:
        choices = " or ".join(map(_flag, ("out", *_EXPORTS.get(kind.name, _DENSE)[:1])))
        raise click.UsageError(f"Say where the result goes, with {choices}.")


def _corpus_source(paths: tuple[str, ...]) -> Path | list[Path]:
    """A compiled corpus's folder, or CoNLL-U files."""
    if len(paths) == 1 and (folder := Path(paths[0]).expanduser()).is_dir() and is_corpus_folder(folder):
        return folder
    return find_files(paths) if paths else []


def _open(source: Path | list[Path], inputs: dict[str, str], options: dict[str, Any]) -> Any:
    running: dict[str, Any] = {name: options.get(name) for name in ("workers", "progress")}
    if "text" in inputs:
        from ..models.word2vec.feed import open_text

        return open_text(inputs["text"], **running)
    if "pairs" not in inputs:
        return open_corpus(source, **running)
    vocabularies = _taken(inputs, _FOR_PAIR_FILES)
    least = _taken(options, ("min_count", "context_min_count"))
    return Pairs.from_file(inputs["pairs"], **vocabularies, **least, **running)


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
    from ..models.export import export_vectors
    from ..models.keyed import pickle_vectors

    if path.lower().endswith(".kv"):
        pickle_vectors(vectors, path)
        return
    if hasattr(vectors, "vectors_ngrams"):
        click.echo(f"Note: {path} holds only the known words. A .kv file keeps the subwords too.", err=True)
    if names := export_vectors(vectors, path):
        key, name = next(iter(names.items()))
        click.echo(
            f"Warning: in {path}, white space in a key is written as _: {key!r} is {name!r}.", err=True
        )
