import pytest

from syntactic_w2v.pairs.extraction import counting, reader
from tests.contexts.treebanks import random_sentences, treebank

# Some frequent, some rare, some that differ only in case, and one that is spelled like a labelled context.
FORMS = ["a"] * 30 + ["B", "b", "cs", "c"] * 8 + ["d_e", "det_a", "F"] * 3 + [f"r{n}" for n in range(25)]


@pytest.fixture(scope="package")
def sentences():
    return list(random_sentences(70, seed=2, forms=FORMS))


@pytest.fixture(scope="package")
def corpus(tmp_path_factory, sentences):
    return treebank(tmp_path_factory.mktemp("random"), *sentences)


@pytest.fixture
def small_batches(monkeypatch):
    """Several batches and several tasks, even on a few hundred words."""
    monkeypatch.setattr(reader, "_BATCH_WORDS", (90, 90))
    monkeypatch.setattr(counting, "_TASK_WORDS", 180)
    monkeypatch.setattr(counting, "_WORDS_PER_KEY", 0)
    monkeypatch.setattr(counting, "_TOKEN_BATCH_WORDS", 100)
