"""The models by name, with what each can do, and saved models of any kind."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from inspect import signature
from typing import Any, Literal

from ..arguments import one_of
from ..errors import FormatError
from ..pairs import PairKeywords, PairOptions
from ..storage import StrPath
from ..storage.archive import MapMode, format_name
from .brown import BrownClusters
from .glove import GloVe
from .ppmi import PPMI
from .svd import SVD
from .word2vec import SyntacticWord2Vec
from .word2vec.settings import INCIDENTAL


@dataclass(frozen=True)
class Kind:
    """A model class, with the arguments that its name fixes.

    Attributes:
        output: "dense" has KeyedVectors as `wv` and `cv`, "sparse" is its own `wv`, and "clusters" has `paths`.
        fitted: Settings that are left out follow the data.
        holds_counts: It keeps the whole matrix of counts in memory, and does not stream the pairs.
    """

    name: str
    model: Any
    output: Literal["dense", "sparse", "clusters"]
    fixed: Mapping[str, Any] = field(default_factory=dict)
    fitted: bool = False
    holds_counts: bool = True

    @property
    def defaults(self) -> dict[str, Any]:
        """The keyword arguments that `train` takes, each with its default."""
        parameters = signature(self.model).parameters.items()
        defaults = {name: getattr(PairOptions, name) for name in PairKeywords.__annotations__}
        defaults |= {name: each.default for name, each in parameters if each.kind != each.VAR_KEYWORD}
        return {name: value for name, value in defaults.items() if name not in ("sentences", *self.fixed)}

    @property
    def options(self) -> list[str]:
        return list(self.defaults)

    def has_context_vectors(self, options: Mapping[str, Any]) -> bool:
        """Whether these options give a model with `cv` and `combined_vectors()`."""
        return self.output == "dense" and options.get("negative") != 0

    def train(self, data: Any, **options: Any) -> Any:
        """The model of a corpus or of `Pairs`."""
        for name in options:
            one_of(f"{self.name} option", name, self.options)
        return self.model(data, **self.fixed, **options)


MODELS = {
    kind.name: kind
    for kind in (
        Kind("skipgram", SyntacticWord2Vec, "dense", {"sg": 1}, fitted=True, holds_counts=False),
        Kind("cbow", SyntacticWord2Vec, "dense", {"sg": 0}, fitted=True, holds_counts=False),
        Kind("ppmi", PPMI, "sparse"),
        Kind("svd", SVD, "dense"),
        Kind("glove", GloVe, "dense", fitted=True),
        Kind("brown", BrownClusters, "clusters"),
    )
}


def model_kind(name: str) -> Kind:
    """The kind with this name, in any letter case and with or without a hyphen."""
    return MODELS[one_of("model", str(name).lower().replace("-", ""), MODELS)]


def kind_of(model: object) -> Kind:
    """The kind of a trained model."""
    for kind in MODELS.values():
        if isinstance(model, kind.model) and all(
            getattr(model, name) == kind.fixed[name] for name in kind.fixed
        ):
            return kind
    raise TypeError(f"Expected one of this library's models; got {model!r:.80}.")


def settings_of(model: Any) -> dict[str, Any]:
    """Every setting that shaped a trained model, those that followed the data included, as JSON holds them."""
    if not isinstance(model, SyntacticWord2Vec):
        return dict(model.settings)
    stored = {name: value for name, value in model._settings.stored().items() if name not in INCIDENTAL}
    least = model.min_count if model.context_min_count is None else model.context_min_count
    return stored | {"context_min_count": least, "simd": model.simd}


def pair_options_of(options: Mapping[str, Any], *, fitted: bool = True) -> PairOptions:
    """Those of a model's options that decide its pairs, for a caller that makes them first, to use them again."""
    keywords = {name: value for name, value in options.items() if name in PairKeywords.__annotations__}
    limits = options.get("max_final_vocab"), options.get("max_vocab_size")
    return PairOptions.of(
        keywords,
        context=options.get("context"),
        max_final_vocab=min(filter(None, limits), default=None),
        trim_rule=options.get("trim_rule"),
        fitted=fitted,
        weighting=None if options.get("shrink_windows", True) else "uniform",
    )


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
