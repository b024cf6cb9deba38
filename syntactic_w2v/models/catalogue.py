"""The models by name, for the command line and for studies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

from ..arguments import one_of
from .brown import BrownClusters
from .glove import GloVe
from .ppmi import PPMI
from .svd import SVD
from .word2vec import SyntacticWord2Vec


@dataclass(frozen=True)
class Kind:
    """A model class, with the arguments that its name fixes."""

    name: str
    model: Any
    fixed: Mapping[str, Any] = field(default_factory=dict)

    @property
    def options(self) -> list[str]:
        """The keyword arguments that `train` takes."""
        return [name for name in signature(self.model).parameters if name not in ("sentences", *self.fixed)]

    def train(self, data: Any, **options: Any) -> Any:
        """The model of a corpus or of `Pairs`."""
        for name in options:
            one_of(f"{self.name} option", name, self.options)
        return self.model(data, **self.fixed, **options)


MODELS = {
    kind.name: kind
    for kind in (
        Kind("skipgram", SyntacticWord2Vec, {"sg": 1}),
        Kind("cbow", SyntacticWord2Vec, {"sg": 0}),
        Kind("ppmi", PPMI),
        Kind("svd", SVD),
        Kind("glove", GloVe),
        Kind("brown", BrownClusters),
    )
}


def model_kind(name: str) -> Kind:
    """The kind with this name, in any letter case and with or without a hyphen."""
    return MODELS[one_of("model", str(name).lower().replace("-", ""), MODELS)]
