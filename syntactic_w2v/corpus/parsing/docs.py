"""A corpus from documents that the user has parsed with Stanza or spaCy."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ...storage import StrPath
from ..opening import check_lang
from ..parts import compile_bytes
from ..store import Store
from .parser import is_instance
from .spacy_parser import spacy_conllu, spacy_sentences
from .stanza_parser import stanza_conllu


def from_docs(docs: Iterable[Any], out: StrPath | None, lang: str | None) -> Store:
    """See `Corpus.from_docs`."""
    if (
        isinstance(docs, str)
        or not isinstance(docs, Iterable)
        or is_instance(docs, "spacy.tokens", "Doc", "Span")
    ):
        docs = [docs]
    rest = iter(docs)
    first = list(islice(rest, 1))
    if lang is None and first and getattr(first[0], "vocab", None) is not None:
        lang = first[0].vocab.lang if first[0].vocab.lang not in ("", "xx", "mul") else None
    chunks = _chunks(chain(first, rest))
    return compile_bytes(chunks, out, name="A document, as CoNLL-U", lang=check_lang(lang))


def _chunks(docs: Iterable[Any]) -> Iterator[bytes]:
    first: dict[bool, int] = {}  # The first document with trees, and the first without.
    for index, doc in enumerate(docs):
        text, parsed = _convert(doc, index)
        if not text:
            continue
        first.setdefault(parsed, index)
        if len(first) > 1:
            raise ValueError(
                f"docs[{first[False]}] has no trees, but docs[{first[True]}] has. Parse all or none."
            )
        yield (text if text.startswith("# newdoc") else f"# newdoc id = {index + 1}\n{text}").encode()


def _convert(doc: Any, index: int) -> tuple[str, bool]:
    """`doc` as CoNLL-U, and whether it has trees."""
    if is_instance(doc, "stanza", "Document"):
        if not doc.sentences and doc.text and doc.text.strip():
            raise ValueError(f"docs[{index}] has text but no sentences. Run it through a pipeline first.")
        text = "".join(
            _own_newdoc(sentence) + stanza_conllu(sentence, ends_text=sentence is doc.sentences[-1])
            for sentence in doc.sentences
        )
        return text, any(word.head is not None for word in doc.iter_words())
    if is_instance(doc, "spacy.tokens", "Doc", "Span"):
        whole = doc.as_doc() if is_instance(doc, "spacy.tokens", "Span") else doc
        parsed = whole.has_annotation("DEP")
        return "".join(spacy_conllu(span, parsed) for span in spacy_sentences(whole)), parsed
    raise TypeError(
        f"docs[{index}] must be a Stanza Document or a spaCy Doc; got {type(doc).__name__}. "
        "For strings use Corpus.from_text, and for token lists Corpus.from_tokens."
    )


def _own_newdoc(sentence: Any) -> str:
    """A Document that Stanza read from CoNLL-U may hold many documents, each with its comment."""
    return "".join(f"{comment}\n" for comment in sentence.comments if comment.startswith("# newdoc"))
