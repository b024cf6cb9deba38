"""A word2vec model as JSON and arrays: for its file, its checkpoints and pickle."""

import json
import pickle
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from ...errors import FormatError, OptionWarning, OutputWarning, warn
from ...native._strings import are_strings
from ...storage import Format, load_archive, save_archive
from ...storage.archive import MapMode, PathOrFile, Stored, is_allowed_pickle, is_path, name_of, read_pickle
from .embeddings import COLUMNS, Embeddings, ngrams_of, vocabulary_of
from .own_contexts import Specimen
from .settings import SETTING_NAMES, Settings

if TYPE_CHECKING:
    from .model import SyntacticWord2Vec

FORMAT = Format("word2vec model", 2)

_RECORD = (
    "corpus_count",
    "corpus_total_words",
    "simd",
    "train_count",
    "pairs_trained",
    "total_train_time",
    "running_training_loss",
    "min_alpha_yet_reached",
    "pretrained_found",
)
_OF_EMBEDDINGS = ("dropped_words", "contexts_are_due", "has_trained")
# Stored in a form of their own, or made again by the constructor.
_HANDLED = {
    *SETTING_NAMES,
    *_RECORD,
    *("losses", "load", "random"),
    *("_checked", "_embeddings", "_data", "_callbacks", "_pretrained", "_training"),
    *("_left_out", "_specimen", "_stopped"),
}
_USE_PICKLE = "To keep it as it is, pickle the model."


def core_of(model: "SyntacticWord2Vec") -> Stored:
    """Everything that a model needs to answer queries and go on training."""
    embeddings = model._embeddings
    record = {name: _plain(getattr(model, name)) for name in _RECORD}
    record |= {name: getattr(embeddings, name) for name in _OF_EMBEDDINGS}
    record |= {"left_out": sorted(model._left_out), "specimen": model._specimen and model._specimen.stored}
    content = {
        "settings": model._settings.stored(),
        "record": record,
        "words": _plain_keys(embeddings.wv),
        "contexts": _plain_keys(embeddings.cv),
    }
    if ngrams := ngrams_of(embeddings.wv):
        content["subwords"] = ngrams
    return content, {"losses": np.array(model.losses, np.float64), **embeddings.arrays()}


def extras_of(model: "SyntacticWord2Vec") -> dict[str, Any]:
    """Every other attribute, the user's own included. Those of single words are named `wv.NAME`."""
    extras = {name: value for name, value in vars(model).items() if name not in _HANDLED}
    if extras.get("hashfxn") is hash:
        del extras["hashfxn"]
    if extras.get("raw_vocab"):
        extras["raw_vocab"] = dict(extras["raw_vocab"])
    own = model.wv.expandos.keys() - {*COLUMNS, "settled"}
    return extras | {f"wv.{name}": model.wv.expandos[name] for name in sorted(own)}


def restore(
    model: "SyntacticWord2Vec", stored: Stored, extras: dict[str, Any], version: int = FORMAT.version
) -> None:
    """Put what `core_of` and `extras_of` gave into a new, empty model."""
    content, arrays = _from_version_1(*stored) if version == 1 else stored
    record = content["record"]
    # A model that has no keys yet is bound to no older way of making them.
    settings = Settings.checked(({} if content["words"] else {"casing": None}) | content["settings"])
    model._adopt(settings, record["left_out"])
    model.__dict__.update({name: record[name] for name in _RECORD if name in record})
    model._specimen = record["specimen"] and Specimen(**record["specimen"])
    embeddings = Embeddings.from_arrays(
        content["words"], content["contexts"], arrays, content.get("subwords")
    )
    vars(embeddings).update({name: record[name] for name in _OF_EMBEDDINGS})
    model._embeddings, model.losses = embeddings, arrays["losses"].tolist()
    model.random = np.random.RandomState(model.seed)
    for name, value in extras.items():
        if name.startswith("wv."):
            model.wv.expandos[name.removeprefix("wv.")] = np.array(value, getattr(value, "dtype", object))
        elif name not in _HANDLED:  # A later release may have made a setting of the user's name.
            model.__dict__[name] = value


def _from_version_1(content: dict[str, Any], arrays: dict[str, np.ndarray]) -> Stored:
    """It had three records of what the user left out, and none of what the vectors had learned."""
    record, settings = content["record"], content["settings"]
    left_out = list(record.get("_left_out", ()))
    if not record["_min_count_given"] and settings["min_count"] == Settings.min_count:
        left_out.append("min_count")
    chosen = record["_default_schedule"]
    left_out += [name for name in ("blocks", "chunk_size") if settings[name] in (None, chosen.get(name))]
    trained, specimen = record["train_count"] > 0, Specimen().stored if content["contexts"] else None
    has_trained = trained or record["running_training_loss"] > 0  # As in a checkpoint.
    record = record | {"left_out": left_out, "specimen": specimen, "has_trained": has_trained}
    record["contexts_are_due"] = record["_contexts_are_due"]
    settled = {f"{side}_settled": arrays[f"{side}_counts"] * trained for side in ("word", "context")}
    return content | {"record": record}, arrays | settled


def _plain_keys(keyed: KeyedVectors) -> list[Any]:
    keys = keyed.index_to_key
    return keys if are_strings(keys) else list(map(_plain, keys))


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _number(value: Any) -> Any:
    if not isinstance(value, np.number | np.bool_):
        raise TypeError
    return value.item()


def write_model(
    model: "SyntacticWord2Vec", target: PathOrFile, ignore: Collection[str] = (), **more: Any
) -> None:
    """Write one file, without pickle."""
    if len(model.wv.vectors) != len(model.wv):
        raise RuntimeError(
            "The model has a vocabulary but no vectors for it. Call prepare_weights, then save."
        )
    extras = extras_of(model)
    for name in ignore:
        if hasattr(model, name) and name not in extras:
            raise ValueError(f"A model cannot be saved without {name}. For the vectors alone, use wv.save.")
        extras.pop(name, None)
    content, arrays = core_of(model)
    content |= {"extras": {}, **more}
    for name, value in extras.items():
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            arrays[f"extra/{name}"] = value
            continue
        value = value.tolist() if isinstance(value, np.ndarray) else _plain(value)
        try:
            content["extras"][name] = json.loads(json.dumps(value, default=_number, allow_nan=False))
        except (TypeError, ValueError):
            warn(f"{name} is not saved: it is neither JSON nor an array. {_USE_PICKLE}", OutputWarning)
        else:
            if content["extras"][name] != value:
                warn(
                    f"{name} is saved as JSON, which has lists and string keys. {_USE_PICKLE}", OutputWarning
                )
    save_archive(target, FORMAT, content, arrays)


def read_model(
    model: "SyntacticWord2Vec", source: PathOrFile, mmap: MapMode | None, allow_pickle: bool
) -> None:
    """Fill a new, empty model from one of our files or, if allowed, from a pickle."""
    if is_allowed_pickle(source, allow_pickle):
        _take(model, _unpickled(source, mmap), name_of(source))
        return
    content, arrays = stored = load_archive(source, FORMAT, mmap)
    try:
        extras = {
            name.removeprefix("extra/"): array for name, array in arrays.items() if name.startswith("extra/")
        }
        restore(model, stored, content["extras"] | extras, content["version"])
    except (LookupError, TypeError, ValueError) as error:
        raise FORMAT.damaged(name_of(source), repr(error)) from error


def _unpickled(source: PathOrFile, mmap: MapMode | None) -> object:
    if not is_path(source):
        return read_pickle(source, FORMAT)
    try:  # gensim keeps large arrays in files beside the pickle.
        return super(Word2Vec, Word2Vec).load(str(Path(source).expanduser()), mmap=mmap)
    except (EOFError, pickle.UnpicklingError) as error:
        raise FORMAT.damaged(source, error) from error


def _take(model: "SyntacticWord2Vec", found: Any, name: str) -> None:
    if getattr(found, "_FORMAT", None) is FORMAT:
        restore(model, core_of(found), extras_of(found))
    elif type(found) is Word2Vec:
        _convert(model, found)
    else:
        raise FormatError(f"{name} holds a {type(found).__name__}, not a Word2Vec. Open it with that class.")


def _convert(model: "SyntacticWord2Vec", parent: Word2Vec) -> None:
    """gensim's model is ours with the window as its context, and its words as its contexts."""
    for name in *SETTING_NAMES, *_RECORD, "comment":
        if hasattr(parent, name):
            setattr(model, name, getattr(parent, name))
    # gensim's events hold the arguments of its `save`, which are not all JSON.
    model.lifecycle_events = json.loads(json.dumps(getattr(parent, "lifecycle_events", []), default=str))
    model.context, wv = "window", parent.wv
    if parent.alpha == Settings.alpha:  # gensim does not record whether its default was given.
        model._left_out |= {"alpha"}
    wv.expandos = {
        name: each for name, each in wv.expandos.items() if name not in ("code", "point", "sample_int")
    }
    # Weights count pairs, and the counts of later data will be added to these.
    pairs_per_token = parent.window + 1 if parent.shrink_windows else 2 * parent.window
    wv.expandos["weight"] = vocabulary_of(wv).counts * float(pairs_per_token)
    model._embeddings = embeddings = Embeddings(
        wv, KeyedVectors(parent.vector_size if parent.negative else 0)
    )
    embeddings.add_contexts(embeddings.words)
    embeddings.cv.vectors = getattr(parent, "syn1neg", np.zeros((len(wv), 0), np.float32))
    embeddings.has_trained = parent.train_count > 0
    embeddings.begin_update()
    if parent.hs:
        warn(
            "gensim's Huffman tree is not ours, so the vectors of its nodes start again from zero. This "
            "concerns only hs=1, and the words keep their vectors.",
            OptionWarning,
        )
        embeddings.nodes = np.zeros((len(wv), parent.vector_size), np.float32)
