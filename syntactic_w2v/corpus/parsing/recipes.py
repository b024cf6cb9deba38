"""Small picklable descriptions of a parser, from which any process can load it."""

import hashlib
import io
import pickle
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from ...storage import atomic_path
from .parser import Parser, is_instance
from .spacy_parser import SpacyParser, load_spacy
from .stanza_parser import StanzaParser, load_stanza

LOADERS: dict[str, Callable[..., Parser]] = {"stanza": load_stanza, "spacy": load_spacy}
_LOCK = type(threading.Lock())


@dataclass(frozen=True)
class NamedParser:
    """A published or saved pipeline."""

    library: str
    lang: str
    package: str | None
    model_dir: str | None
    pretokenized: bool

    def load(self) -> Parser:
        return LOADERS[self.library](self.lang, self.package, self.model_dir, self.pretokenized)


@dataclass(frozen=True)
class CopiedParser:
    """The user's own pipeline, pickled into the shared folder for the length of one run."""

    path: Path
    checksum: str

    def load(self) -> Parser:
        content = self.path.read_bytes()
        if hashlib.sha256(content).hexdigest() != self.checksum:  # Unpickle only what this run wrote.
            raise OSError(f"{self.path} changed during the run. Run it again.")
        return pickle.loads(content)


def adapt(pipeline: Any, pretokenized: bool) -> Parser:
    """The adapter for a pipeline that the user has loaded."""
    if is_instance(pipeline, "stanza", "Pipeline"):
        return StanzaParser(pipeline, pretokenized)
    if is_instance(pipeline, "spacy.language", "Language"):
        return SpacyParser(pipeline, pretokenized)
    raise TypeError(
        f"pipeline must be a stanza.Pipeline or a spaCy Language; got {type(pipeline).__name__}. "
        "To name a model, use package or model_dir."
    )


def copy_parser(parser: Parser, path: Path) -> CopiedParser:
    """Write `parser` where workers can load it."""

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, _LOCK):  # Stanza's model cache holds one, and a copy needs only a new one.
                return threading.Lock, ()
            return super().reducer_override(value)

    buffer = io.BytesIO()
    try:
        Pickler(buffer).dump(parser)
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(
            f"This pipeline cannot be copied to workers ({error}). Pass workers=1 and no executor."
        ) from error
    with atomic_path(path) as draft:
        draft.write_bytes(buffer.getbuffer())
    return CopiedParser(path, hashlib.sha256(buffer.getbuffer()).hexdigest())
