"""`fast=True`: a teacher parses a sample of the text, and a `FastParser` that learns from it parses the rest."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ..batch import Batch
from ..blocks import Block, tables_of, without_groups
from ..fast import Agreement, FastParser, Parse
from ..view import CorpusView
from .parser import ParserInfo
from .sampling import held_out_words

_POOR = {"tokens": 0.98, "sentences": 0.8, "heads": 0.75}


class FastAdapter:
    """A `FastParser` as a run's parser. A text that its teacher has parsed keeps the teacher's parse.

    Args:
        sample: The teacher's corpus, which has a document for each of the `sampled` texts.
    """

    worth_processes, worker_bytes = math.inf, 0
    thread_safe = True

    def __init__(
        self,
        parser: FastParser,
        pretokenized: bool,
        sample: CorpusView | None = None,
        sampled: Sequence[str] = (),
    ) -> None:
        self._parser, self.pretokenized, self._sample = parser, pretokenized, sample
        self._documents = {text: number for number, text in enumerate(sampled)}
        teacher = f" of {sample.parser}" if sample else ""
        name = f"FastParser {parser.fingerprint[:8]}, taught by {parser.n_words:,} words{teacher}"
        self.info = ParserInfo({"parser": "FastParser", "model": parser.fingerprint}, name, parser.lang)

    def parse(self, texts: Sequence[str], longest: int) -> Parse:
        documents = np.array([self._documents.get(text, -1) for text in texts])
        new, known = np.flatnonzero(documents < 0), np.flatnonzero(documents >= 0)
        parses = []
        if len(new):
            parse = self._parser.parse(
                [texts[i] for i in new.tolist()], max_sentence_length=longest, pretokenized=self.pretokenized
            )
            parses.append(parse._replace(text=new[parse.text]))
        if len(known):
            assert self._sample is not None
            parse = _stored_parse(self._sample, documents[known])
            parses.append(parse._replace(text=known[parse.text]))
        return _interleaved(parses) if len(known) else parses[0]


def teach(
    sample: CorpusView, path: Path | None, workers: int | None, progress: bool | None
) -> tuple[FastParser, Agreement]:
    """The parser that `sample` teaches, kept at `path`, and its agreement on the documents held out."""
    bounds = sample.documents.bounds
    wanted = sample.n_words - held_out_words(sample.n_words)
    first = np.clip(sample.words_before(bounds).searchsorted(wanted), 1, len(bounds) - 2)
    cut = bounds[first : first + 1]
    if path is not None and path.exists():
        parser = FastParser.load(path)
    else:
        parser = FastParser(sample.take(bounds[:1], cut), workers=workers, progress=progress)
        if path is not None:
            parser.save(path)
    return parser, parser.agreement(sample.take(cut, bounds[-1:]))


def poor_agreement(agreement: Mapping[str, float]) -> str | None:
    """A warning's text, if one is due."""
    poor = [f"{agreement[name]:.1%} of {name}" for name, least in _POOR.items() if agreement[name] < least]
    if not poor:
        return None
    return (
        f"The fast parser agrees with its teacher on only {' and '.join(poor)}, in sentences that it did not learn "
        "from. Check the language, give fast a larger number of words, or leave fast out."
    )


def _stored_parse(corpus: CorpusView, documents: np.ndarray) -> Parse:
    bounds = corpus.documents.bounds
    view = corpus.take(bounds[documents], bounds[documents + 1])
    arrays = without_groups(Batch(view, 0, view.n_sentences).arrays(), "document", "empty")
    block = Block.from_ids(arrays, {table: view.strings(table) for table in tables_of(arrays)})
    text = np.repeat(np.arange(len(documents)), np.diff(bounds)[documents])
    return Parse(block, text, np.zeros(len(text), bool))


def _interleaved(parses: list[Parse]) -> Parse:
    """The sentences of all, in the order of their texts."""
    text = np.concatenate([parse.text for parse in parses])
    order = np.argsort(text, kind="stable")
    continues = np.concatenate([parse.continues for parse in parses])
    return Parse(Block.joined([parse.block for parse in parses], order), text[order], continues[order])
