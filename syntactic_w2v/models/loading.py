"""Opening a saved model without knowing its class."""

from typing import Any

from ..errors import FormatError
from ..storage import StrPath
from ..storage.archive import MapMode, format_name
from .catalogue import MODELS, kind_of


def load_model(path: StrPath, mmap: MapMode | None = None) -> Any:
    """Whichever of our models `path` holds."""
    name = format_name(path)
    for kind in MODELS.values():
        if name == kind.model._FORMAT.name:
            return kind.model.load(path, mmap=mmap)
    raise FormatError(f"{path} holds a {name}, which is not a trained model.")


def load_vectors(path: StrPath) -> Any:
    """A saved model's word vectors: KeyedVectors, or a `PPMI`, which is its own sparse vectors."""
    model = load_model(path)
    if kind_of(model).output == "clusters":
        raise ValueError(f"{path} holds Brown clusters, which are not vectors.")
    return model.wv
