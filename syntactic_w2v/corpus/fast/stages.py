"""The stages of a parser, together: how they learn, and how text passes through them."""

from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...native.threads import results, start_threads
from ...progress import progress_bar
from ...tasks import result_of
from . import dependencies, segmenter, tagger, tokenizer
from .boundaries import learn_boundaries
from .dependencies import DependencyParser
from .learning import LearningRun
from .lemmatizer import Lemmatizer
from .network import Network
from .parsed import ParsedText, Tokenized
from .segmenter import Segmenter
from .strings import StringColumn, Strings
from .tagger import Tagged, TagSet
from .tokenizer import Tokenizer


@dataclass(frozen=True)
class Stages:
    tokenizer: Tokenizer
    segmenter: Segmenter
    tag_set: TagSet
    tagger: Network
    lemmatizer: Lemmatizer | None
    dependencies: DependencyParser

    @classmethod
    def learn(cls, treebank: ParsedText, seed: int, workers: int, progress: bool | None) -> "Stages":
        """Each network learns in one thread, so `workers` changes no bit.

        The dependency parser takes longest. It starts after the tagger's third epoch, and learns from the tags of
        the last two, whose mistakes are like those to come.
        """
        text, (tag_set, tags) = treebank.text, TagSet.of(treebank)
        n_epochs = sum(
            stage.DESIGN.scaled(len(tags)).epochs for stage in (tokenizer, segmenter, tagger, dependencies)
        )
        with progress_bar("Learning", n_epochs, "epochs", progress) as bar, start_threads(workers) as threads:

            def advance(epochs: float) -> None:
                if threads.stop[0]:
                    raise CancelledError
                bar.update(min(epochs, n_epochs - bar.n))

            def learn_lemmas() -> Lemmatizer | None:
                words, lemmas = Tagged.of(text.forms, tags), treebank.columns.get("lemma")
                return lemmas and Lemmatizer.learn(words.forms, tag_set.keys(words), words.types, lemmas)

            learning, submit = LearningRun(len(tags), seed, advance), threads.pool.submit
            learner = tagger.tag_learner(text, tags, len(tag_set), learning)
            first_epochs = submit(lambda: np.stack([learner.epoch() for _ in range(3)]))
            boundaries = submit(learn_boundaries, text, learning)
            words = Tagged.of(text.forms, result_of(first_epochs)[1:])
            parser = submit(DependencyParser.learn, treebank, tag_set.keys(words), words.types, learning)
            network, lemmatizer = submit(learner.finish), submit(learn_lemmas)
            jobs: list[Future[Any]] = [boundaries, parser, network, lemmatizer]
            results(jobs)
        return cls(*boundaries.result(), tag_set, network.result(), lemmatizer.result(), parser.result())

    def check(self) -> None:
        """Raise a ValueError if an index is out of range."""
        self.tagger.check(len(self.tag_set))
        for stage in (self.tokenizer, self.segmenter, self.tag_set, self.lemmatizer, self.dependencies):
            if stage is not None:
                stage.check()

    def tokenize(self, paragraphs: Strings) -> Tokenized:
        return self.segmenter.tokenize(self.tokenizer.cut(*paragraphs.split()))

    def annotate(self, text: Tokenized) -> ParsedText:
        tags = tagger.tag(self.tagger, text)
        words = Tagged.of(text.forms, tags)
        keys = self.tag_set.keys(words)
        columns = {name: StringColumn(strings, tags) for name, strings in self.tag_set.columns.items()}
        heads, columns["relation"] = self.dependencies.parse(keys, words.types, text.offsets)
        if self.lemmatizer is not None:
            columns["lemma"] = StringColumn(self.lemmatizer.lemmas(words.forms, keys), words.types)
        return ParsedText(text, columns, heads)
