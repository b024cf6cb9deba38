"""The spaCy adapter."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from ...extras import import_extra
from .conllu import spacy_sentence, spacy_sentences
from .long_sentences import split_sentence
from .parser import Pieces


class SpacyParser:
    """spaCy finds sentences as it parses, in linear time, so a long one is split then and parsed again."""

    def __init__(self, nlp: Any, pretokenized: bool) -> None:
        if not any("token.dep" in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names):
            raise ValueError(
                "This spaCy pipeline has no dependency parser. Use one that has, "
                "or run it yourself and use Corpus.from_docs."
            )
        self._nlp = nlp
        self.pretokenized = pretokenized
        self.on_gpu = import_extra("thinc.api", "spacy").get_current_ops().device_type != "cpu"
        self.identity = {
            "parser": f"spacy {import_extra('spacy', 'spacy').__version__}",
            "components": list(nlp.pipe_names),
            # The vocabulary is left out because it grows with use.
            "model": hashlib.sha256(nlp.to_bytes(exclude=["vocab", "meta.json"])).hexdigest(),
        }

    def parse(self, texts: Sequence[str], longest: int) -> list[list[Pieces]]:
        if self.pretokenized:
            lines = [[line.split("\t") for line in text.split("\n")] for text in texts]
            parsed = self._parse_tokens([tokens for text in lines for tokens in text], longest)
            return [[next(parsed) for _ in text] for text in lines]
        docs = self._nlp.pipe(text.replace("\n", " ") for text in texts)
        spans = [list(spacy_sentences(doc)) for doc in docs]
        too_long = [[token.text for token in span] for text in spans for span in text if len(span) > longest]
        again = self._parse_tokens(too_long, longest)
        return [
            [next(again) if len(span) > longest else [spacy_sentence(span)] for span in text]
            for text in spans
        ]

    def _parse_tokens(self, sentences: list[list[str]], longest: int) -> Iterator[Pieces]:
        make_doc = import_extra("spacy.tokens", "spacy").Doc
        split = [[tokens[run] for run in split_sentence(tokens, longest)] for tokens in sentences]
        docs = self._nlp.pipe(
            make_doc(self._nlp.vocab, words=words, sent_starts=[True] + [False] * (len(words) - 1))
            for pieces in split
            for words in pieces
        )
        return ([spacy_sentence(next(docs)[:]) for _ in pieces] for pieces in split)


def load_spacy(lang: str, package: str | None, model_dir: str | None, pretokenized: bool) -> SpacyParser:
    """The pipeline in `model_dir`, or an installed `package`, or the small one of `lang`."""
    spacy = import_extra("spacy", "spacy")
    lang = lang.strip().lower()
    name = model_dir or package or f"{lang}_core_{'web' if lang in ('en', 'zh') else 'news'}_sm"
    spacy.prefer_gpu()
    try:
        nlp = spacy.load(name, exclude=["ner"])  # A corpus keeps no entities.
    except OSError as error:
        remedy = (
            "It must be the folder that holds config.cfg."
            if model_dir
            else f"Install it with `python -m spacy download {name}`, "
            "or pass its folder as model_dir (--model-dir)."
        )
        raise OSError(f"Cannot load the spaCy pipeline {name}. {remedy}\nThe cause: {error}") from error
    return SpacyParser(nlp, pretokenized)
