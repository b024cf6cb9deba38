import pytest

from syntactic_w2v import run_study
from syntactic_w2v.datasets import make_treebank
from tests.study.sets import SETS


@pytest.fixture(scope="session")
def corpus():
    return make_treebank(3000)


@pytest.fixture(scope="session")
def study(corpus, tmp_path_factory):
    """A whole study, which tests must leave as it is."""
    return run_study(
        corpus,
        ["window", "dep2h", "dep1"],
        out=tmp_path_factory.mktemp("study"),
        seeds=[1, 2],
        words=["pilot", "Paris", "unheard"],
        vector_size=16,
        epochs=8,
        alpha=0.1,
        workers=1,
        **SETS,
    )
