import pytest

from syntactic_w2v import show_pairs
from syntactic_w2v.contexts import get_context
from tests.contexts.reference import CONTEXTS, Tree
from tests.contexts.treebanks import random_sentences, treebank


@pytest.fixture(scope="module")
def sentences(tmp_path_factory):
    return list(treebank(tmp_path_factory.mktemp("random"), *random_sentences(60, seed=1)))


@pytest.mark.parametrize("spelling", CONTEXTS)
def test_a_context_equals_its_recursive_version(sentences, spelling):
    context, seen = get_context(spelling), 0
    for number, sentence in enumerate(sentences):
        keep_punct = number % 4 == 0
        expected = {
            (f"w{i}", f"{label}_w{j}" if label else f"w{j}"): weight
            for (i, j, label), weight in Tree(sentence, keep_punct).arcs(CONTEXTS[spelling]).items()
        }
        shown = show_pairs(context, sentence, keep_punct=keep_punct)
        assert sorted(shown) == sorted(expected), str(sentence)
        assert shown.weights == pytest.approx([expected[pair] for pair in shown])
        seen += len(shown)
    assert seen > 20


@pytest.mark.parametrize("name", ["srl1", "roles.unlabelled()", "deps.unlabelled()"])
def test_no_word_is_its_own_context(sentences, name):
    pairs = [pair for sentence in sentences for pair in show_pairs(name, sentence)]
    assert pairs
    assert all(word != context for word, context in pairs)
