"""The options of `Corpus.from_text` and `from_text_files`, checked before any long work."""

from concurrent.futures import Executor
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ...arguments import one_of, whole_number
from ...storage import StrPath
from .recipes import LOADERS, NamedParser


@dataclass
class Options:
    lang: str = "en"
    out: StrPath | None = None
    parser: str = "stanza"
    package: str | None = None
    model_dir: StrPath | None = None
    pipeline: Any = None
    pretokenized: bool = False
    max_sentence_length: int = 200
    shard_size: int = 100_000
    limit: int | None = None
    workers: int | None = None
    threads: int = 1
    executor: Executor | None = None
    progress: bool | None = None

    @classmethod
    def of(cls, lang: str, keywords: dict[str, Any]) -> "Options":
        try:
            for name in keywords:
                one_of("option", name, [option.name for option in fields(cls)])
        except ValueError as error:
            raise TypeError(str(error)) from None
        return cls(lang, **keywords)

    def __post_init__(self) -> None:
        one_of("parser", self.parser, LOADERS)
        self.pretokenized = bool(self.pretokenized)
        self.max_sentence_length = whole_number("max_sentence_length", self.max_sentence_length, 2, 1000)
        self.shard_size = whole_number("shard_size", self.shard_size, 1, 10_000_000)
        self.threads = whole_number("threads", self.threads, 1, 1024)
        if self.limit is not None:
            self.limit = whole_number("limit", self.limit, 1)
        if self.workers is not None:
            self.workers = whole_number("workers", self.workers, 1)
        if not isinstance(self.lang, str):
            raise TypeError(
                f'lang must be a code such as "en"; got {self.lang!r}. Pass a pipeline as pipeline=.'
            )
        if not isinstance(self.package, str | None):
            raise TypeError(
                f"package must be a name; got {self.package!r}. To mix packages, pass a pipeline."
            )
        if self.pipeline is not None and (self.package is not None or self.model_dir is not None):
            raise ValueError("A pipeline has its models already. Leave out package and model_dir.")
        if self.parser == "spacy" and self.package is not None and self.model_dir is not None:
            raise ValueError("For spaCy, give either an installed package or a model_dir.")
        if self.executor is not None and self.out is None:
            raise ValueError("An executor needs out: a folder that its workers can write to.")

    def named_parser(self) -> NamedParser:
        folder = None if self.model_dir is None else str(Path(self.model_dir).expanduser().resolve())
        return NamedParser(self.parser, self.lang, self.package, folder, self.pretokenized)
