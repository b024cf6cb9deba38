import numpy as np
import pytest

from syntactic_w2v import SyntacticWord2Vec, stability
from tests.analysis.topics import SMALL, documents


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return documents(tmp_path_factory.mktemp("resampling") / "text.conllu", 1)


@pytest.fixture(scope="module")
def result(corpus):
    return stability(corpus, ["n0x0"], runs=6, topn=4, **SMALL)


def test_shares_are_those_of_gensims_neighbours_in_each_run(result):
    lists = [dict(run.most_similar("n0x0", topn=4)) for run in result.runs]
    shares = {row["neighbour"]: row["share"] for row in result.neighbours("n0x0").rows}
    assert shares == {word: sum(word in each for each in lists) / 6 for each in lists for word in each}
    assert min(shares.values()) < 1  # A topic's nine other nouns are alike, so chance picks among them.
    assert {word[1] for word in shares} == {"0"}


def test_each_run_has_other_documents_and_the_estimate_has_the_corpus(result, corpus):
    assert np.array_equal(result.wv.vectors, SyntacticWord2Vec(corpus, **SMALL).wv.vectors)
    assert len({run.get_vecattr("v0x0", "count") for run in result.runs}) > 3
    assert "resampled documents" in repr(result)


def test_an_interval_is_students(result):
    found = result.interval(lambda vectors: vectors.similarity("n0x0", "n1x0"))
    values = [run.similarity("n0x0", "n1x0") for run in result.runs]
    assert found.high - found.estimate == pytest.approx(
        2.571 * np.std(values, ddof=1), rel=1e-3
    )  # From a table.
    assert result.similarity("n0x0", "n0x1").low > found.high


def test_a_run_that_lacks_a_word_is_left_out_with_a_warning(result):
    def lacking(vectors):
        return vectors["absent"] if vectors is result.runs[0] else vectors.similarity("n0x0", "n1x0")

    with pytest.warns(UserWarning, match="1 of the 6 runs"):
        assert len(result.interval(lacking).values) == 5


def test_without_documents_it_draws_blocks_and_says_so(corpus):
    tokens = [[word.form for word in sentence] for sentence in corpus]
    assert "blocks of sentences" in repr(stability(tokens, "n0x0", runs=2, **SMALL))


def test_an_unknown_word_is_refused_before_the_runs(corpus):
    with pytest.raises(KeyError, match="Did you mean 'n0x0'"):
        stability(corpus, ["N0x0"], runs=1000, **SMALL)
