"""The spaCy adapter."""

import hashlib
import json
import logging
import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import pairwise
from typing import Any

import numpy as np

from ...errors import InputWarning, warn
from ...extras import import_extra
from ..fast import Parse
from ..long_sentences import split_sentence
from .parser import ParserInfo, SentencePieces, as_columns, conllu_line
from .shards import cut_paragraph

_MOST_BYTES = 49_149  # Of UTF-8 in one text. Sudachi, the Japanese tokenizer, refuses more.
_WORKING_BYTES = 1 << 30  # The libraries, a small pipeline and a shard.
_BATCH_CHARACTERS = 16_000  # On a CPU. A larger batch's arrays leave the cache, and are slow to allocate.

# A token's text, and whether a space follows it.
_Spaced = tuple[str, bool]


class SpacyParser:
    """spaCy finds sentences as it parses, in linear time, so a long one is split then and parsed again."""

    thread_safe = False

    def __init__(self, nlp: Any, pretokenized: bool, trees: bool = True) -> None:
        if trees and not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
            raise ValueError(
                "This spaCy pipeline has no dependency parser. Use one that has, "
                "or pass parser=None for a corpus without trees."
            )
        if getattr(nlp.tokenizer, "segmenter", None) == "char" and not pretokenized:
            warn(
                "This spaCy pipeline makes a word of each Chinese character. For words, leave out pipeline and "
                'pass lang="zh".',
                InputWarning,
            )
        self._nlp, self._trees = nlp, trees
        self.pretokenized = pretokenized
        self._on_gpu = import_extra("thinc.api", "spacy").get_current_ops().device_type != "cpu"
        self.worth_processes = math.inf if self._on_gpu else 400_000 if trees else 4_000_000
        self.worker_bytes = _WORKING_BYTES + 2 * nlp.vocab.vectors.data.nbytes
        release = f"spacy {import_extra('spacy', 'spacy').__version__}"
        identity = {"parser": release if trees else f"{release} tokens", **_identity_of(nlp)}
        model = f"{nlp.lang}_{nlp.meta['name']} {nlp.meta['version']}" if trees else "tokens only"
        self.info = ParserInfo(identity, f"{release}, {model}", nlp.lang)

    def parse(self, texts: Sequence[str], longest: int) -> Parse:
        if self.pretokenized:
            lines = [text.split("\n") for text in texts]
            given = [[(token, True) for token in line.split("\t")] for text in lines for line in text]
            parsed = self._parse_tokens(given, longest)
            return as_columns([[next(parsed) for _ in text] for text in lines])
        cuts = [_within_byte_limit(text) for text in texts]
        unbroken = [piece.replace("\n", " ") for pieces in cuts for piece in pieces]
        docs = self._nlp.pipe(unbroken, batch_size=self._batch_size(unbroken))
        spans = [[span for _ in pieces for span in spacy_sentences(next(docs))] for pieces in cuts]
        too_long = [span for text in spans for span in text if len(span) > longest]
        again = self._parse_tokens([[(t.text, _has_space(t)) for t in span] for span in too_long], longest)
        return as_columns(
            [
                [next(again) if len(span) > longest else [spacy_conllu(span, self._trees)] for span in text]
                for text in spans
            ]
        )

    def _batch_size(self, texts: Sequence[str]) -> int:
        """The pipeline's own, or on a CPU a smaller one if the texts are long."""
        fitting = 1 + _BATCH_CHARACTERS * len(texts) // (1 + sum(map(len, texts)))
        return self._nlp.batch_size if self._on_gpu else min(fitting, self._nlp.batch_size)

    def _parse_tokens(self, sentences: list[list[_Spaced]], longest: int) -> Iterator[SentencePieces]:
        make_doc = import_extra("spacy.tokens", "spacy").Doc
        split = [
            [tokens[run] for run in split_sentence([text for text, _ in tokens], longest)]
            for tokens in sentences
        ]
        docs = self._nlp.pipe(
            make_doc(
                self._nlp.vocab,
                words=[text for text, _ in piece],
                spaces=[space for _, space in piece],
                sent_starts=[True] + [False] * (len(piece) - 1),
            )
            for pieces in split
            for piece in pieces
        )
        return (
            [spacy_conllu(next(docs)[:], self._trees, ends_in_space=piece[-1][1]) for piece in pieces]
            for pieces in split
        )


def load_spacy(lang: str, package: str | None, model_dir: str | None, pretokenized: bool) -> SpacyParser:
    """The pipeline in `model_dir`, or an installed `package`, or the small one of `lang`."""
    spacy, thinc = import_extra("spacy", "spacy"), import_extra("thinc.api", "spacy")
    name = model_dir or package or f"{lang}_core_{'web' if lang in ('en', 'zh') else 'news'}_sm"
    spacy.prefer_gpu()
    uses_blis = thinc.get_current_ops().name == "numpy"  # NumPy's own BLAS multiplies twice as fast.
    try:
        with thinc.use_ops("numpy", use_blis=False) if uses_blis else nullcontext():
            nlp = spacy.load(name, exclude=["ner"])  # A corpus keeps no entities.
    except OSError as error:
        remedy = (
            "It must be the folder that holds config.cfg."
            if model_dir
            else f"Install it with `python -m spacy download {name}`, "
            "or pass its folder as model_dir (--model-dir)."
        )
        raise OSError(f"Cannot load the spaCy pipeline {name}. {remedy}\nThe cause: {error}") from error
    parser = SpacyParser(nlp, pretokenized)
    _index_lemmas(nlp)  # Only now, since it would change the pipeline's checksum.
    return parser


def load_tokenizer(lang: str, pretokenized: bool) -> SpacyParser:
    """spaCy's rules for the tokens of `lang`, with sentences that end at punctuation."""
    spacy = import_extra("spacy", "spacy")
    try:
        spacy.util.get_lang_class(lang)
    except ImportError as error:
        raise ValueError(
            f"spaCy has no tokenizer for the language {lang!r}. For its general rules, set lang to 'xx'."
        ) from error
    nlp = spacy.blank(lang, config=_chinese_words() if lang == "zh" and not pretokenized else {})
    nlp.add_pipe("sentencizer")
    return SpacyParser(nlp, pretokenized, trees=False)


def _index_lemmas(nlp: Any) -> None:
    """A lemmatizer with rules seeks each new word in long lists of lemmas. Sets give the same answers sooner."""
    for _, pipe in nlp.pipeline:
        if type(pipe).__module__.startswith("spacy.") and getattr(pipe, "mode", None) == "rule":
            index = pipe.lookups.get_table("lemma_index", {})
            for tag, lemmas in list(index.items()):
                index[tag] = frozenset(lemmas)


def _identity_of(nlp: Any) -> dict[str, Any]:
    """The vocabulary is left out because it grows with use. A sentencizer's bytes differ in each process."""
    marks = {name: sorted(pipe.punct_chars) for name, pipe in nlp.components if hasattr(pipe, "punct_chars")}
    identity: dict[str, Any] = {
        "components": list(nlp.pipe_names),
        "model": hashlib.sha256(nlp.to_bytes(exclude=["vocab", "meta.json", *marks])).hexdigest(),
    }
    if marks:
        identity["sentencizer"] = hashlib.sha256(json.dumps(marks).encode()).hexdigest()
    if getattr(nlp.tokenizer, "segmenter", None) == "jieba":
        identity["segmenter"] = f"jieba {import_extra('jieba', 'chinese').__version__}"
    return identity


def _chinese_words() -> dict[str, Any]:
    """Left to itself, spaCy makes a word of each Chinese character."""
    import_extra("jieba", "chinese").setLogLevel(logging.WARNING)
    return {"nlp": {"tokenizer": {"segmenter": "jieba"}}}


def spacy_sentences(doc: Any) -> Iterator[Any]:
    """The spans of a `Doc` that are sentences, none with a head outside it."""
    if not doc.has_annotation("SENT_START"):
        return iter([doc[:]])
    heads = np.arange(len(doc)) + doc.to_array("HEAD").astype(np.int64)
    rightmost, leftmost = np.maximum.accumulate(heads), np.minimum.accumulate(heads[::-1])[::-1]
    starts = [s.start for s in doc.sents if s.start and rightmost[s.start - 1] < s.start <= leftmost[s.start]]
    return (doc[start:stop] for start, stop in pairwise([0, *starts, len(doc)]))


def spacy_conllu(span: Any, trees: bool, ends_in_space: bool = True) -> str:
    """A sentence without its whitespace tokens, whose dependents go to the nearest word above them."""
    words = [token for token in span if not token.is_space]
    numbers = {token.i: number for number, token in enumerate(words, 1)}
    lines = []
    for number, word in enumerate(words, 1):
        head = relation = None
        if trees:
            above = (numbers[token.i] for token in word.ancestors if token.i in numbers)
            head = next(above, 0)
            relation = word.dep_ if head else "root"
        tags = word.lemma_, word.pos_, word.tag_, str(word.morph)
        space = _has_space(word, ends_in_space)
        lines.append(conllu_line(number, word.text, *tags, head, relation, space=space))
    return "".join(lines) + "\n" if lines else ""


def _has_space(token: Any, at_end: bool = True) -> bool:
    return bool(token.whitespace_) or (at_end if token.i + 1 == len(token.doc) else token.nbor().is_space)


def _within_byte_limit(text: str) -> list[str]:
    if len(text.encode()) <= _MOST_BYTES:
        return [text]
    return [piece.strip() for piece, _ in cut_paragraph([text], _MOST_BYTES // 4, False)]
