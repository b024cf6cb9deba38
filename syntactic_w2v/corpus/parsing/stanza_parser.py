"""The Stanza adapter."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...arguments import one_of
from ...extras import import_extra
from .conllu import stanza_sentence
from .long_sentences import split_sentence
from .parser import Pieces

_SEGMENTERS = ["tokenize", "mwt"]
_ANNOTATORS = ["pos", "lemma", "depparse"]
_LONGEST_TOKEN = 1000  # Stanza's tokenizer replaces a longer one, since its character models pad to it.

# A token's text and the texts of its words.
_Token = tuple[str, list[str]]


class StanzaParser:
    """Tokenizes, splits what is too long, and only then tags and parses."""

    def __init__(self, pipeline: Any, pretokenized: bool) -> None:
        self.pretokenized = pretokenized or bool(pipeline.config.get("tokenize_pretokenized"))
        for needed in ["depparse"] if self.pretokenized else ["tokenize", "depparse"]:
            if needed not in pipeline.processors:
                raise ValueError(
                    f'This pipeline has no {needed} processor. Make it with processors="tokenize,pos,lemma,'
                    'depparse", or run it yourself and use Corpus.from_docs.'
                )
        self._pipeline = pipeline
        self.on_gpu = str(pipeline.device) != "cpu"
        used = _ANNOTATORS if self.pretokenized else _SEGMENTERS + _ANNOTATORS
        self.identity = {
            "parser": f"stanza {import_extra('stanza', 'stanza').__version__}",
            **{
                key: _describe(key, value)
                for key, value in pipeline.config.items()
                if key.partition("_")[0] in used
            },
        }

    def parse(self, texts: Sequence[str], longest: int) -> list[list[Pieces]]:
        if self.pretokenized:
            split = [[_pieces(_given_tokens(line), longest) for line in text.split("\n")] for text in texts]
        else:
            docs = self._pipeline.bulk_process(list(texts), processors=_SEGMENTERS)
            split = [[_shortened(sentence, longest) for sentence in doc.sentences] for doc in docs]
        batch = _document([])
        batch.sentences = [piece for text in split for sentence in text for piece in sentence]
        batch.num_words = sum(len(sentence.words) for sentence in batch.sentences)
        self._pipeline.bulk_process([batch], processors=_ANNOTATORS)
        return [[list(map(stanza_sentence, sentence)) for sentence in text] for text in split]


def load_stanza(lang: str, package: str | None, model_dir: str | None, pretokenized: bool) -> StanzaParser:
    """Stanza's pipeline for `lang`, on a GPU if there is one. Models that are not there yet are fetched."""
    stanza = import_extra("stanza", "stanza")
    resources = stanza.resources.common
    folder = model_dir or resources.DEFAULT_MODEL_DIR
    lang, package = lang.strip().lower(), (package or "default").strip().lower()
    try:
        with _quiet():
            if not Path(folder, "resources.json").exists():
                resources.download_resources_json(folder)
            _check_offered(resources.load_resources_json(folder), lang, package)
            pipeline = stanza.Pipeline(
                lang,
                dir=folder,
                package=package,
                processors=["tokenize", *_ANNOTATORS],  # Stanza adds mwt for the languages that have it.
                tokenize_pretokenized=pretokenized,
                download_method=stanza.DownloadMethod.REUSE_RESOURCES,
            )
    except Exception as error:
        # The libraries that Stanza downloads with share no base class for their errors.
        if not isinstance(error, OSError) and not type(error).__module__.startswith(("http", "huggingface")):
            raise
        raise OSError(
            f"Stanza's models for {lang!r} are not in {folder} and could not be fetched. "
            "On a machine with a network, run\n"
            f"    python -c \"import stanza; stanza.download('{lang}', model_dir='stanza-models', "
            f"package='{package}')\"\nthen copy that folder here and pass it as model_dir (--model-dir).\n"
            f"The cause: {error}"
        ) from error
    return StanzaParser(pipeline, pretokenized)


def _check_offered(resources: dict[str, Any], lang: str, package: str) -> None:
    """Stanza itself only warns of a name that it does not know, and goes on without that model."""
    languages = {name: entry for name, entry in resources.items() if isinstance(entry, dict)}
    if lang not in languages or "alias" in languages[lang]:
        parsed = [name for name, entry in languages.items() if "depparse" in entry]
        lang = languages.get(lang, {}).get("alias") or one_of("Stanza language", lang, parsed)
    offered = languages[lang]
    bundles = [name for name, bundle in offered.get("packages", {}).items() if "depparse" in bundle]
    singles = [name for name in offered.get("depparse", {}) if name in offered.get("tokenize", {})]
    if not bundles + singles:
        raise ValueError(f"Stanza has no dependency parser for {lang!r}. Pass a pipeline of your own.")
    one_of("Stanza package", package, {*bundles, *singles})


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide what Stanza logs while it loads. Its download bars follow the logger's level, so that is kept."""

    def is_error(record: logging.LogRecord) -> bool:
        return record.levelno >= logging.ERROR

    logger = logging.getLogger("stanza")
    logger.addFilter(is_error)
    try:
        yield
    finally:
        logger.removeFilter(is_error)


def _describe(key: str, value: Any) -> str:
    """An option, the same on every machine: a model by its content, a function by its name."""
    if key.endswith("_path") and value and Path(value).is_file():
        status = Path(value).stat()
        return _checksum(Path(value).resolve(), status.st_size, status.st_ctime_ns)
    if isinstance(value, str | int | float | list | tuple | None):
        return str(value)
    return getattr(value, "__qualname__", type(value).__qualname__)


@lru_cache(maxsize=64)
def _checksum(path: Path, _size: int, _changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _given_tokens(line: str) -> list[_Token]:
    tokens = [token if len(token) <= _LONGEST_TOKEN else "<UNK>" for token in line.split("\t")]
    return [(token, [token]) for token in tokens]


def _shortened(sentence: Any, longest: int) -> list[Any]:
    if len(sentence.words) <= longest:
        return [sentence]
    return _pieces([(token.text, [word.text for word in token.words]) for token in sentence.tokens], longest)


def _pieces(tokens: list[_Token], longest: int) -> list[Any]:
    runs = split_sentence([text for text, _ in tokens], longest, [len(words) for _, words in tokens])
    return _document([list(_entries(tokens[run])) for run in runs]).sentences


def _entries(tokens: list[_Token]) -> Iterator[dict[str, Any]]:
    number = 0
    for text, words in tokens:
        if len(words) > 1:
            yield {"id": (number + 1, number + len(words)), "text": text}
        for word in words:
            number += 1
            yield {"id": number, "text": word}


def _document(sentences: list[list[dict[str, Any]]]) -> Any:
    return import_extra("stanza", "stanza").Document(sentences)
