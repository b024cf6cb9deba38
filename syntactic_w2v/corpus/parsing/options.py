"""The options of a parsing run, checked before any long work, and the parser that they name."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias, TypedDict

import numpy as np

from ...arguments import one_of, switch, whole_number
from ...extras import import_extra
from ...storage import StrPath
from ..fast import FastParser
from ..fast.parser import MOST_WORDS
from .parser import Parser, is_instance
from .spacy_parser import SpacyParser, load_spacy, load_tokenizer
from .stanza_parser import StanzaParser, load_stanza
from .teaching import FastAdapter

if TYPE_CHECKING:
    import spacy
    import stanza

ParserName = Literal["stanza", "spacy"]
UserPipeline: TypeAlias = "stanza.Pipeline | spacy.Language | FastParser"

LOADERS: dict[str, Callable[..., Parser]] = {"stanza": load_stanza, "spacy": load_spacy}


class ParseKeywords(TypedDict, total=False):
    """The options of `Corpus.from_text`, for the methods that pass them on."""

    out: StrPath | None
    parser: ParserName | None
    package: str | None
    model_dir: StrPath | None
    pipeline: "UserPipeline | None"
    fast: bool | int
    clean: bool
    pretokenized: bool
    max_sentence_length: int
    shard_size: int | None
    limit: int | None
    workers: int | None
    threads: int
    executor: Executor | None
    progress: bool | None


@dataclass
class ParseOptions:
    lang: str | None = None
    out: StrPath | None = None
    parser: ParserName | None = "stanza"
    package: str | None = None
    model_dir: StrPath | None = None
    pipeline: "UserPipeline | None" = None
    fast: bool | int = False
    clean: bool = True
    pretokenized: bool = False
    max_sentence_length: int = 200
    shard_size: int | None = None
    limit: int | None = None
    workers: int | None = None
    threads: int = 1
    executor: Executor | None = None
    progress: bool | None = None

    @classmethod
    def of(cls, lang: str | None, keywords: ParseKeywords) -> "ParseOptions":
        try:
            for name in keywords:
                one_of("option", name, ParseKeywords.__annotations__)
        except ValueError as error:
            raise TypeError(str(error)) from None
        return cls(lang, **keywords)

    def __post_init__(self) -> None:
        if self.parser is not None:
            one_of("parser", self.parser, LOADERS)
        self.clean = switch("clean", self.clean)
        self.pretokenized = switch("pretokenized", self.pretokenized)
        self.max_sentence_length = whole_number("max_sentence_length", self.max_sentence_length, 2, 1000)
        if self.shard_size is not None:
            self.shard_size = whole_number("shard_size", self.shard_size, 1, 10_000_000)
        self.threads = whole_number("threads", self.threads, 1, 1024)
        if self.limit is not None:
            self.limit = whole_number("limit", self.limit, 1)
        if self.workers is not None:
            self.workers = whole_number("workers", self.workers, 1)
        if not isinstance(self.lang, str | None):
            raise TypeError(
                f'lang must be a code such as "en"; got {self.lang!r}. Pass a pipeline as pipeline=.'
            )
        if not isinstance(self.package, str | None):
            raise TypeError(
                f"package must be a name; got {self.package!r}. To mix packages, pass a pipeline."
            )
        names_models = self.package is not None or self.model_dir is not None
        if names_models and self.pipeline is not None:
            raise ValueError("A pipeline has its models already. Leave out package and model_dir.")
        if names_models and self.parser is None:
            raise ValueError("Tokenizing alone needs no models. Leave out package and model_dir.")
        if self.parser == "spacy" and self.package is not None and self.model_dir is not None:
            raise ValueError("For spaCy, give either an installed package or a model_dir.")
        if isinstance(self.fast, bool | np.bool_):
            self.fast = bool(self.fast)
        else:  # Tokens outnumber the words between spaces.
            self.fast = whole_number("fast, as the sample's words,", self.fast, 1000, MOST_WORDS // 2)
        if self.fast and self.parser is None:
            raise ValueError(
                'fast needs a parser to learn from. Leave it out, or pass parser="stanza" or parser="spacy".'
            )
        if self.fast and isinstance(self.pipeline, FastParser):
            raise ValueError("This pipeline is a fast parser already. Leave out fast.")
        if self.executor is not None and self.out is None:
            raise ValueError("An executor needs out: a folder that its workers can write to.")

    def model_names(self) -> tuple[str | None, str, str | None, str | None, bool]:
        """The arguments of `load_parser`, which mean the same in any process."""
        folder = None if self.model_dir is None else str(Path(self.model_dir).expanduser().resolve())
        return self.parser, (self.lang or "en").strip().lower(), self.package, folder, self.pretokenized

    def given_parser(self) -> Parser | None:
        """The adapter for the user's own pipeline, if there is one."""
        if self.pipeline is None:
            return None
        if isinstance(self.pipeline, FastParser):
            return FastAdapter(self.pipeline, self.pretokenized)
        if is_instance(self.pipeline, "spacy.language", "Language"):
            return SpacyParser(self.pipeline, self.pretokenized, trees=self.parser is not None)
        if is_instance(self.pipeline, "stanza", "Pipeline"):
            return StanzaParser(self.pipeline, self.pretokenized)
        raise TypeError(
            "pipeline must be a stanza.Pipeline, a spaCy Language or a FastParser; got "
            f"{type(self.pipeline).__name__}. To name a model, use package or model_dir."
        )


def load_parser(
    library: str | None, lang: str, package: str | None, model_dir: str | None, pretokenized: bool
) -> Parser:
    """A published or saved pipeline, or only a tokenizer if there is no `library`."""
    import_extra(library or "spacy", library or "spacy")
    try:
        if library is None:
            return load_tokenizer(lang, pretokenized)
        return LOADERS[library](lang, package, model_dir, pretokenized)
    except ImportError as error:
        # Both libraries import what only some models need, such as transformers, as they load them.
        name = error.name or getattr(error.__context__, "name", None)
        needed = name.partition(".")[0] if name else "a package"
        raise ModuleNotFoundError(
            f"These models need {needed}, which is not installed. Install it, or choose other models.\n"
            f"The cause: {error}",
            name=name,
        ) from error
