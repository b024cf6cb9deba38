"""The Stanza adapter."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...extras import import_extra
from ..fast import Parse
from ..long_sentences import split_sentence
from .parser import ParserInfo, as_columns, conllu_line
from .stanza_models import load_pipeline

_SEGMENTERS = ["tokenize", "mwt"]
_ANNOTATORS = ["pos", "lemma", "depparse"]
_LONGEST_GIVEN_TOKEN = 1000  # A tokenizer's model has a limit of its own, but given tokens pass through none.
# A batch's sentences times the characters of the longest, since a character language model pads each to that.
_BATCH_CHARACTERS, _GPU_BATCH_CHARACTERS = 20_000, 40_000
_WORKING_BYTES = 1 << 30  # PyTorch and a batch, without the models.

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
        on_cpu = str(pipeline.device) == "cpu"
        self.worth_processes = 150_000 if on_cpu else math.inf
        self._batch_characters = _BATCH_CHARACTERS if on_cpu else _GPU_BATCH_CHARACTERS
        files = {value for key, value in pipeline.config.items() if _is_model(key, value)}
        self.worker_bytes = _WORKING_BYTES + 2 * sum(Path(file).stat().st_size for file in files)
        tokenizer = {} if self.pretokenized else pipeline.processors["tokenize"].config
        self._longest_token = tokenizer.get("max_seqlen", _LONGEST_GIVEN_TOKEN)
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
        lang = pipeline.processors["depparse"].config[
            "lang"
        ]  # `pipeline.lang` is as typed, such as "turkish".
        self.info = ParserInfo(identity, f"{release}, {lang} {model}", lang)

    def parse(self, texts: Sequence[str], longest: int) -> Parse:
        if self.pretokenized:
            split = [[self._pieces(line.split("\t"), longest) for line in text.split("\n")] for text in texts]
        else:
            docs = self._pipeline.bulk_process(list(texts), processors=_SEGMENTERS)
            split = [
                _short_sentences(doc, longest) or [self._pieces(text.split(), longest)]
                for doc, text in zip(docs, texts, strict=True)
            ]
        pieces = [piece for text in split for sentence in text for piece in sentence]
        with _without_cache(self._pipeline.processors.get("lemma")):
            for sentences in _batches(pieces, self._batch_characters):
                batch = _document([])
                batch.sentences, batch.num_words = sentences, sum(len(each.words) for each in sentences)
                self._pipeline.bulk_process([batch], processors=_ANNOTATORS)
        return as_columns([[list(map(stanza_conllu, sentence)) for sentence in text] for text in split])

    def _pieces(self, given: list[str], longest: int) -> list[Any]:
        tokens = [token if len(token) <= self._longest_token else "<UNK>" for token in given]
        return _split([(token, [token], True) for token in tokens], longest)


def _batches(sentences: list[Any], n_characters: int) -> Iterator[list[Any]]:
    """Sentences of like length, as many together as take `n_characters` when each is padded to the longest.

    A tagger without a language model pads each word to the batch's longest instead. That costs about a tenth as
    much for a character, and is bounded too.
    """
    lengths = [[len(word.text or "_") for word in sentence.words] for sentence in sentences]
    sizes = [sum(each) + len(each) for each in lengths]
    batch: list[Any] = []
    n_words = longest_word = 0
    for number in sorted(range(len(sentences)), key=sizes.__getitem__):
        own = lengths[number]
        n_words, longest_word = n_words + len(own), max([longest_word, *own])
        if batch and max((len(batch) + 1) * sizes[number], n_words * longest_word // 10) > n_characters:
            yield batch
            batch, n_words, longest_word = [], len(own), max(own, default=0)
        batch.append(sentences[number])
    if batch:
        yield batch


@contextmanager
def _without_cache(lemmatizer: Any) -> Iterator[None]:
    """Stanza's cache can evict a lemma that the same batch needs, so lemmas would depend on earlier texts."""
    if not getattr(lemmatizer, "store_results", False):
        yield
        return
    lemmatizer.store_results = False
    try:
        yield
    finally:
        lemmatizer.store_results = True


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
    return StanzaParser(load_pipeline(lang, package, model_dir, pretokenized), pretokenized)


def _is_model(key: str, value: Any) -> bool:
    return key.endswith("_path") and isinstance(value, str | Path) and Path(value).is_file()


def _describe(key: str, value: Any) -> str:
    """An option, the same on every machine: a model by its content, a function by its name."""
    if _is_model(key, value):
        status = Path(value).stat()
        return _checksum(Path(value).resolve(), status.st_size, (status.st_ctime_ns, status.st_mtime_ns))
    if isinstance(value, str | int | float | list | tuple | None):
        return str(value)
    return getattr(value, "__qualname__", type(value).__qualname__)


@lru_cache(maxsize=64)
def _checksum(path: Path, _size: int, _times: tuple[int, int]) -> str:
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
