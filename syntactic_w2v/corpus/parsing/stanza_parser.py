"""The Stanza adapter."""

import hashlib
import logging
import math
import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...arguments import one_of
from ...extras import import_extra
from ..fast import Parse
from ..long_sentences import split_sentence
from .parser import ParserInfo, as_columns, conllu_line

_SEGMENTERS = ["tokenize", "mwt"]
_ANNOTATORS = ["pos", "lemma", "depparse"]
_LONGEST_TOKEN = 1000  # Stanza's tokenizer replaces a longer one, since its character models pad to it.

# A token's text, the texts of its words, and whether a space follows it.
_WrittenToken = tuple[str, list[str], bool]


class StanzaParser:
    """Tokenizes, splits what is too long, and only then tags and parses."""

    thread_safe = False

    def __init__(self, pipeline: Any, pretokenized: bool) -> None:
        self.pretokenized = pretokenized or bool(pipeline.config.get("tokenize_pretokenized"))
        for needed in ["depparse"] if self.pretokenized else ["tokenize", "depparse"]:
            if needed not in pipeline.processors:
                raise ValueError(
                    f'This pipeline has no {needed} processor. Make it with processors="tokenize,pos,lemma,'
                    'depparse", or run it yourself and use Corpus.from_docs.'
                )
        self._pipeline = pipeline
        self.worth_processes = 150_000 if str(pipeline.device) == "cpu" else math.inf
        used = _ANNOTATORS if self.pretokenized else _SEGMENTERS + _ANNOTATORS
        release = f"stanza {import_extra('stanza', 'stanza').__version__}"
        identity = {
            "parser": release,
            **{
                key: _describe(key, value)
                for key, value in pipeline.config.items()
                if key.partition("_")[0] in used
            },
        }
        model = Path(pipeline.config.get("depparse_model_path", "")).stem
        self.info = ParserInfo(identity, f"{release}, {pipeline.lang} {model}", pipeline.lang)

    def parse(self, texts: Sequence[str], longest: int) -> Parse:
        if self.pretokenized:
            split = [[_pieces(line.split("\t"), longest) for line in text.split("\n")] for text in texts]
        else:
            docs = self._pipeline.bulk_process(list(texts), processors=_SEGMENTERS)
            split = [
                _short_sentences(doc, longest) or [_pieces(text.split(), longest)]
                for doc, text in zip(docs, texts, strict=True)
            ]
        batch = _document([])
        batch.sentences = [piece for text in split for sentence in text for piece in sentence]
        batch.num_words = sum(len(sentence.words) for sentence in batch.sentences)
        self._pipeline.bulk_process([batch], processors=_ANNOTATORS)
        return as_columns([[list(map(stanza_conllu, sentence)) for sentence in text] for text in split])


def stanza_conllu(sentence: Any, ends_text: bool = False) -> str:
    """A sentence as CoNLL-U. The end of a text counts as a space."""
    empty_after: dict[int, str] = defaultdict(str)  # Only a treebank that Stanza has read has empty nodes.
    for node in sentence.empty_words:
        empty_after[node.id[0]] += _word_line(f"{node.id[0]}.{node.id[1]}", node)
    lines = [empty_after[0]]
    for token in sentence.tokens:
        space = token.spaces_after != "" or (ends_text and token is sentence.tokens[-1])
        if len(token.words) > 1:
            lines.append(conllu_line(f"{token.words[0].id}-{token.words[-1].id}", token.text, space=space))
            space = True
        lines += [_word_line(word.id, word, space) + empty_after[word.id] for word in token.words]
    return "".join(lines) + "\n"


def _word_line(number: int | str, w: Any, space: bool = True) -> str:
    return conllu_line(
        number, w.text or "_", w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel, w.deps, space=space
    )


def load_stanza(lang: str, package: str | None, model_dir: str | None, pretokenized: bool) -> StanzaParser:
    """Stanza's pipeline for `lang`, on a GPU if there is one. Models that are not there yet are fetched."""
    package = (package or "default").strip().lower()
    folder = model_dir or import_extra("stanza", "stanza").resources.common.DEFAULT_MODEL_DIR
    try:
        with _quiet():
            pipeline = _load_pipeline(lang, package, folder, pretokenized, is_cache=model_dir is None)
    except Exception as error:
        if not _is_download_error(error):
            raise
        raise OSError(
            f"Stanza's models for {lang!r} are not in {folder}, or are an older Stanza's, and could not be "
            "fetched. On a machine with a network, run\n"
            f"    python -c \"import stanza; stanza.download('{lang}', model_dir='stanza-models', "
            f"package='{package}')\"\nthen copy that folder here and pass it as model_dir (--model-dir).\n"
            f"The cause: {error}"
        ) from error
    return StanzaParser(pipeline, pretokenized)


def _load_pipeline(lang: str, package: str, folder: str, pretokenized: bool, is_cache: bool) -> Any:
    """The list of models, resources.json, is fetched only if it is missing or turns out to be out of date."""
    stanza = import_extra("stanza", "stanza")
    resources = stanza.resources.common

    def refresh() -> None:
        resources.download_resources_json(folder, resources.DEFAULT_RESOURCES_URL)

    def load() -> Any:
        return stanza.Pipeline(
            _offered_lang(resources.load_resources_json(folder), lang, package),
            dir=folder,
            package=package,
            processors=["tokenize", *_ANNOTATORS],  # Stanza adds mwt for the languages that have it.
            tokenize_pretokenized=pretokenized,
            download_method=stanza.DownloadMethod.REUSE_RESOURCES,
        )

    if not Path(folder, "resources.json").exists():
        refresh()
        return load()
    try:
        return load()
    except (ValueError, KeyError, pickle.UnpicklingError) as error:
        # A misspelled name must not cost users a list that they wrote themselves.
        if isinstance(error, _NotOfferedError) and not is_cache:
            raise
        try:
            refresh()
        except Exception as failure:
            if isinstance(error, _NotOfferedError) and _is_download_error(failure):
                raise error from None
            raise
    return load()


def _is_download_error(error: Exception) -> bool:
    """The libraries that Stanza downloads with share no base class for their errors."""
    return isinstance(error, OSError) or type(error).__module__.startswith(("http", "huggingface"))


class _NotOfferedError(ValueError):
    """resources.json lacks the language or package that was asked for."""


def _offered_lang(resources: dict[str, Any], lang: str, package: str) -> str:
    """The code of `lang`. Stanza only warns of a name that it does not know, and goes on without that model."""
    languages = {name: entry for name, entry in resources.items() if isinstance(entry, dict)}
    if "default_processors" in languages.get(lang, {}) and "packages" not in languages[lang]:
        raise ValueError("Stanza's resources.json is in the layout of an older release.")
    try:
        if lang not in languages or "alias" in languages[lang]:
            parsed = [name for name, entry in languages.items() if "depparse" in entry]
            lang = languages.get(lang, {}).get("alias") or one_of("Stanza language", lang, parsed)
        offered = languages[lang]
        bundles = [name for name, bundle in offered.get("packages", {}).items() if "depparse" in bundle]
        singles = [name for name in offered.get("depparse", {}) if name in offered.get("tokenize", {})]
        if not bundles + singles:
            raise ValueError(f"Stanza has no dependency parser for {lang!r}. Pass a pipeline of your own.")
        one_of("Stanza package", package, {*bundles, *singles})
    except ValueError as error:
        raise _NotOfferedError(*error.args) from None
    return lang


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


def _short_sentences(doc: Any, longest: int) -> list[list[Any]]:
    """Each sentence of a tokenized `doc`, as its pieces."""
    if doc.sentences:
        doc.sentences[-1].tokens[-1].spaces_after = " "
    return [
        [sentence]
        if len(sentence.words) <= longest
        else _split(
            [(t.text, [w.text for w in t.words], t.spaces_after != "") for t in sentence.tokens], longest
        )
        for sentence in doc.sentences
    ]


def _pieces(given: list[str], longest: int) -> list[Any]:
    tokens = [token if len(token) <= _LONGEST_TOKEN else "<UNK>" for token in given]
    return _split([(token, [token], True) for token in tokens], longest)


def _split(tokens: list[_WrittenToken], longest: int) -> list[Any]:
    runs = split_sentence([text for text, _, _ in tokens], longest, [len(words) for _, words, _ in tokens])
    pieces = _document([list(_entries(tokens[run])) for run in runs]).sentences
    for made, (_, _, space) in zip((t for piece in pieces for t in piece.tokens), tokens, strict=True):
        made.spaces_after = " " * space
    return pieces


def _entries(tokens: list[_WrittenToken]) -> Iterator[dict[str, Any]]:
    number = 0
    for text, words, _ in tokens:
        if len(words) > 1:
            yield {"id": (number + 1, number + len(words)), "text": text}
        for word in words:
            number += 1
            yield {"id": number, "text": word}


def _document(sentences: list[list[dict[str, Any]]]) -> Any:
    return import_extra("stanza", "stanza").Document(sentences)
