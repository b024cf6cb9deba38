"""A word2vec model as JSON and arrays: for its file, its checkpoints and pickle."""

import json
import logging
import pickle
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from ...errors import FormatError, InputError
from ...storage import Format, StrPath, load_archive, open_input, save_archive
from ...storage.archive import MapMode
from ..keyed import keyed_vectors
from . import subwords
from .state import DECISIVE, INCIDENTAL, State, locks_of, put_vocabulary, vocabulary_of

logger = logging.getLogger(__name__)

FORMAT = Format("word2vec model", 1)

Stored = tuple[dict[str, Any], dict[str, np.ndarray]]

_SETTINGS = DECISIVE + INCIDENTAL
_RECORD = (
    "corpus_count",
    "corpus_total_words",
    "dropped_words",
    "simd",
    "train_count",
    "total_train_time",
    "running_training_loss",
    "min_alpha_yet_reached",
    "_default_schedule",
    "_contexts_are_due",
    "_min_count_given",
)
# Stored in a form of their own, or made again by the constructor.
_HANDLED = {"wv", "_cv", "syn1", "losses", "_context", "_pending", "_training", "progress", "load", "random"}
_USE_PICKLE = "To keep it as it is, pickle the model."


def core_of(model: State) -> Stored:
    """Everything that a model needs to answer queries and go on training."""
    content: dict[str, Any] = {
        "settings": {name: _plain(getattr(model, name)) for name in _SETTINGS},
        "record": {name: _plain(getattr(model, name)) for name in _RECORD},
        "words": model.wv.index_to_key,
        "contexts": model._cv.index_to_key,
    }
    arrays: dict[str, np.ndarray] = {
        "losses": np.array(model.losses, np.float64),
        "locks": locks_of(model.wv),
    }
    for side, keyed in ("word", model.wv), ("context", model._cv):
        vocabulary = vocabulary_of(keyed)
        arrays[f"{side}_vectors"] = keyed.vectors
        arrays |= {f"{side}_{name}": getattr(vocabulary, name) for name in ("counts", "weights", "by_token")}
    if ngrams := subwords.ngrams_of(model.wv):
        content["subwords"] = ngrams
        arrays |= {name: np.asarray(getattr(model.wv, name)) for name in subwords.MATRICES + subwords.LOCKS}
    if hasattr(model, "syn1"):
        arrays["nodes"] = model.syn1
    return content, arrays


def extras_of(model: State) -> dict[str, Any]:
    """Every other attribute, the user's own included. Those of single words are named `wv.NAME`."""
    extras = {
        name: value for name, value in vars(model).items() if name not in {*_HANDLED, *_SETTINGS, *_RECORD}
    }
    if extras.get("hashfxn") is hash:
        del extras["hashfxn"]
    if extras.get("raw_vocab"):
        extras["raw_vocab"] = dict(extras["raw_vocab"])
    own = model.wv.expandos.keys() - {"count", "weight", "by_token"}
    return extras | {f"wv.{name}": model.wv.expandos[name] for name in sorted(own)}


def restore(model: State, stored: Stored, extras: dict[str, Any]) -> None:
    """Put what `core_of` and `extras_of` gave into a new, empty model."""
    content, arrays = stored
    for name in _SETTINGS:
        setattr(model, name, content["settings"][name])
    for name in _RECORD:
        setattr(model, name, content["record"][name])
    model._check_settings()
    model.wv, model._cv = (_keyed(content[f"{side}s"], arrays, side) for side in ("word", "context"))
    if "subwords" in content:
        model.wv = _with_subwords(model.wv, tuple(content["subwords"]), arrays)
    model.wv.vectors_lockf, model.losses = np.array(arrays["locks"]), arrays["losses"].tolist()
    model.random = np.random.RandomState(model.seed)
    if "nodes" in arrays:
        model.syn1 = arrays["nodes"]
    for name, value in extras.items():
        if name.startswith("wv."):
            model.wv.expandos[name.removeprefix("wv.")] = np.array(value, getattr(value, "dtype", object))
        else:
            model.__dict__[name] = value


def _keyed(keys: list[str], arrays: dict[str, np.ndarray], side: str) -> KeyedVectors:
    keyed = keyed_vectors(keys, arrays[f"{side}_counts"], arrays[f"{side}_vectors"])
    keyed.expandos |= {
        "weight": np.array(arrays[f"{side}_weights"]),
        "by_token": np.array(arrays[f"{side}_by_token"]),
    }
    return keyed


def _with_subwords(words: KeyedVectors, ngrams: Any, arrays: dict[str, np.ndarray]) -> KeyedVectors:
    wv = subwords.empty_subword_vectors(words.vector_size, ngrams)
    vars(wv).update(vars(words))
    vars(wv).update({name: arrays[name] for name in subwords.MATRICES})
    vars(wv).update({name: np.array(arrays[name]) for name in subwords.LOCKS})
    wv.recalc_char_ngram_buckets()
    return wv


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _number(value: Any) -> Any:
    if not isinstance(value, np.number | np.bool_):
        raise TypeError
    return value.item()


def write_model(model: State, path: StrPath, ignore: Collection[str] = (), **more: Any) -> None:
    """Write one file, atomically and without pickle."""
    if len(model.wv.vectors) != len(model.wv):
        raise RuntimeError(
            "The model has a vocabulary but no vectors for it. Call prepare_weights, then save."
        )
    content, arrays = core_of(model)
    content |= {"extras": {}, **more}
    for name, value in extras_of(model).items():
        if name in ignore:
            continue
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            arrays[f"extra/{name}"] = value
            continue
        value = value.tolist() if isinstance(value, np.ndarray) else _plain(value)
        try:
            content["extras"][name] = json.loads(json.dumps(value, default=_number, allow_nan=False))
        except (TypeError, ValueError):
            logger.warning("%s is not saved: it is neither JSON nor an array. %s", name, _USE_PICKLE)
        else:
            if content["extras"][name] != value:
                logger.warning("%s is saved as JSON, which has lists and string keys. %s", name, _USE_PICKLE)
    save_archive(path, FORMAT, content, arrays)


def read_model(model: State, path: StrPath, mmap: MapMode | None, allow_pickle: bool) -> None:
    """Fill a new, empty model from one of our files or, if allowed, from a pickle."""
    try:
        with open_input(path) as stream:
            is_pickle = stream.read(1) == pickle.PROTO
    except InputError as error:
        raise FORMAT.damaged(path, error.message) from error
    if is_pickle:
        _read_pickle(model, path, mmap, allow_pickle)
        return
    content, arrays = stored = load_archive(path, FORMAT, mmap)
    try:
        extras = {
            name.removeprefix("extra/"): array for name, array in arrays.items() if name.startswith("extra/")
        }
        restore(model, stored, content["extras"] | extras)
    except (LookupError, TypeError, ValueError) as error:
        raise FORMAT.damaged(path, repr(error)) from error


def _read_pickle(model: State, path: StrPath, mmap: MapMode | None, allow_pickle: bool) -> None:
    if not allow_pickle:
        raise FormatError(
            f"{path} is a pickle, which can run any code. If you trust it, pass allow_pickle=True."
        )
    try:
        found = super(Word2Vec, Word2Vec).load(str(Path(path).expanduser()), mmap=mmap)
    except (EOFError, pickle.UnpicklingError) as error:
        raise FORMAT.damaged(path, error) from error
    if isinstance(found, State):
        restore(model, core_of(found), extras_of(found))
    elif type(found) is Word2Vec:
        _convert(model, found)
    else:
        raise FormatError(f"{path} holds a {type(found).__name__}, not a Word2Vec. Open it with that class.")


def _convert(model: State, parent: Word2Vec) -> None:
    """gensim's model is ours with the window as its context, and its words as its contexts."""
    for name in *_SETTINGS, *_RECORD, "comment", "lifecycle_events":
        if hasattr(parent, name):
            setattr(model, name, getattr(parent, name))
    model.context, model.sample, model.wv = "window", parent.sample or 0, parent.wv
    # Weights count pairs, and the counts of later data will be added to these.
    pairs_per_token = parent.window + 1 if parent.shrink_windows else 2 * parent.window
    parent.wv.expandos["weight"] = vocabulary_of(parent.wv).counts * float(pairs_per_token)
    vocabulary = vocabulary_of(parent.wv)
    model.wv.expandos = {
        name: values
        for name, values in parent.wv.expandos.items()
        if name not in ("code", "point", "sample_int")
    }
    model._cv = KeyedVectors(parent.vector_size if parent.negative else 0)
    put_vocabulary(model._cv, vocabulary)
    model._cv.vectors = (
        parent.syn1neg if hasattr(parent, "syn1neg") else np.zeros((len(vocabulary), 0), np.float32)
    )
    if parent.hs:
        logger.warning(
            "gensim's Huffman tree is not ours, so the vectors of its nodes start again from zero."
        )
        model.syn1 = np.zeros((len(vocabulary), parent.vector_size), np.float32)
