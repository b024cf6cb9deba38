import pytest

from syntactic_w2v import Corpus
from syntactic_w2v.contexts import registry
from tests.contexts.treebanks import CLEARNLP, treebank


@pytest.fixture(scope="package")
def ud(worked_path):
    return Corpus.from_conllu(worked_path)[0]


@pytest.fixture(scope="package")
def clearnlp(tmp_path_factory):
    return treebank(tmp_path_factory.mktemp("clearnlp"), " ".join(CLEARNLP.split()))[0]


@pytest.fixture(autouse=True)
def empty_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
