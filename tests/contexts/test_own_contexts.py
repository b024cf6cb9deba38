import pickle

import numpy as np
import pytest

from syntactic_w2v import Arcs, Corpus, Pairs, register_context, show_pairs
from syntactic_w2v.contexts import Column, get_context, list_contexts
from tests.contexts.treebanks import treebank

SUBJECT = [("wants", "pilot")]


def subject(batch):
    words = np.flatnonzero(batch.relation == "nsubj")
    return Arcs(batch.head[words], words)


@register_context("at_top_level")
def at_top_level(batch):
    return subject(batch)


def test_a_function_is_a_context_with_or_without_a_name(ud):
    assert show_pairs(subject, ud) == SUBJECT
    context = register_context(subject)
    assert show_pairs(context, ud) == show_pairs("subject", ud) == SUBJECT
    assert show_pairs("subject.inverted().labelled()", ud) == [("pilot", "nsubjI_wants")]
    assert "subject" in list_contexts()


def test_registering_again_replaces(ud):
    first = register_context("mine")(subject)
    register_context("mine")(lambda batch: Arcs([0], [1]))
    assert show_pairs("mine", ud) == [("the", "young")]
    assert show_pairs(first, ud) == SUBJECT


def test_the_fingerprint_follows_the_arcs_and_not_the_code(worked_path, tmp_path):
    corpus, data = Corpus.from_conllu(worked_path), tmp_path / "relation.txt"

    def fingerprint(function, **options):
        return register_context("mine", **options)(function).fingerprint_on(corpus)

    def from_file(batch):
        words = np.flatnonzero(batch.relation == data.read_text())
        return Arcs(batch.head[words], words)

    data.write_text("nsubj")
    assert fingerprint(from_file) == fingerprint(subject) == fingerprint(lambda batch: Arcs([3], [2]))
    data.write_text("obj")
    assert fingerprint(from_file) != fingerprint(subject) != fingerprint(subject, token="lemma")
    arcs = [([0, 1], [1, 2]), ([0, 1], [2, 1]), ([0, 1], [1, 2], ["a", "b"]), ([0, 1], [1, 2], ["b", "a"])]
    arcs += [([0, 1], [1, 2], None, [1, 2]), ([1, 0], [2, 1], ["b", "a"])]
    found = [fingerprint(lambda batch, each=each: Arcs(*each)) for each in arcs]
    assert len(set(found)) == 5
    assert found[2] == found[5]


def test_the_fingerprint_sees_what_a_function_does_with_masked_words(worked_path):
    def fingerprint(words_of):
        context = get_context(lambda batch: Arcs(words_of(batch)[:-1], words_of(batch)[1:]))
        return context.fingerprint_on(Corpus.from_conllu(worked_path), keep_punct=True)

    assert fingerprint(lambda batch: np.flatnonzero(batch.kept)) != fingerprint(
        lambda batch: range(len(batch))
    )


def test_an_alias_is_saved_as_what_it_stands_for():
    register_context("mixed")(get_context("window(2) + deps"))
    assert str(get_context("2 * mixed")) == "2 * (window(2) + deps)"


@pytest.mark.parametrize(
    ("name", "message"),
    [("dep2h", "built-in"), ("my-context", "letters"), ("for", "letters"), (3, "letters")],
)
def test_names_that_cannot_be_registered(name, message):
    with pytest.raises(ValueError, match=message):
        register_context(name)


def test_a_decorated_function_pickles(ud):
    assert show_pairs(pickle.loads(pickle.dumps(at_top_level)), ud) == SUBJECT


def test_another_package_adds_contexts_by_entry_point(ud, tmp_path, monkeypatch):
    (tmp_path / "their_contexts.py").write_text(
        "from syntactic_w2v import Arcs\nfrom syntactic_w2v.contexts import get_context\n"
        "def first(batch): return Arcs([1], [0])\nkin = get_context('head + sib1')\n"
    )
    info = tmp_path / "theirs-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: theirs\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[syntactic_w2v.contexts]\nopener = their_contexts:first\nkin = their_contexts:kin\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert {"opener", "kin"} <= set(list_contexts())
    assert show_pairs("opener", ud) == [("young", "the")]
    assert get_context("kin") == get_context("head + sib1")


def test_a_function_of_one_sentence_with_labels_weights_and_its_own_token(ud):
    @register_context("modifiers", per_sentence=True, token="upos")
    def modifiers(sentence):
        for position, word in enumerate(sentence):
            if word.relation == "amod":
                yield word.head - 1, position, word.form, 2
                yield word.head - 1, position, word.form

    shown = show_pairs(modifiers, ud)
    assert (list(shown), shown.weights) == ([("pilot", "young_ADJ"), ("plane", "small_ADJ")], [2, 2])


def test_duplicates_merge_and_weightless_arcs_go(ud):
    shown = show_pairs(lambda batch: Arcs(np.uint8([0, 0, 1]), [2, 2, 2], weights=[0.5, 3, 0]), ud)
    assert (list(shown), shown.weights) == ([("the", "pilot")], [3])


def test_the_columns_of_a_batch(tmp_path):
    corpus = treebank(
        tmp_path, "Hi INTJ 0 root", "Cats NOUN 2 nsubj Number=Plur, nap VERB 0 root, . PUNCT 2 punct"
    )
    batches = []
    Pairs.from_corpus(corpus, lambda batch: batches.append(batch) or subject(batch), min_count=1)
    batch = batches[0]
    assert (len(batch), batch.offsets.tolist(), batch.sentence.tolist()) == (4, [0, 1, 4], [0, 1, 1, 1])
    assert (batch.head.tolist(), batch.kept.tolist()) == ([-1, 2, -1, 2], [True, True, True, False])
    assert (batch.form[1], batch.lemma[1], batch.xpos[1], batch.feats[1]) == (
        "Cats",
        "cat",
        "_",
        "Number=Plur",
    )
    assert list(batch.feature("Number")) == ["_", "Plur", "_", "_"]
    assert batch.upos.isin(["NOUN", "VERB"]).tolist() == [False, True, True, False]
    assert (batch.form != batch.lemma).tolist() == [True, True, False, False]
    assert list(batch.form[:2].map(str.upper)) == ["HI", "CATS"]
    for array in (batch.head, batch.kept, batch.offsets, batch.form.ids):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


@pytest.mark.parametrize(
    ("arcs", "error", "message"),
    [
        (None, TypeError, "must return Arcs"),
        (([0], [1]), TypeError, "must return Arcs"),
        (Arcs([0], [4]), ValueError, "context position 4, and this batch's are 0 to 3"),
        (Arcs([2**32], [1]), ValueError, "word position 4294967296"),
        (Arcs([0], [-1]), ValueError, "A root's head is -1"),
        (Arcs([0.0], [1]), TypeError, "whole numbers as word positions; got float64"),
        (Arcs([True], [1]), TypeError, "np.flatnonzero"),
        (Arcs([0], ["NOUN"]), TypeError, "pass token="),
        (Arcs([[0]], [[1]]), ValueError, "flat array"),
        (Arcs([0, 1], [1]), ValueError, "2 words and 1 contexts"),
        (Arcs([1], [2]), ValueError, "different sentences"),
        (Arcs([0], [1], ["a", "b"]), ValueError, "1 words and 2 labels"),
        (Arcs([0], [1], [7]), TypeError, "label every arc with a string"),
        (Arcs([0], [1], Column(np.array([1]), ["a"])), ValueError, "label ids from 0 to 0"),
        (Arcs([0], [1], Column(np.array([-1]), ["a"])), ValueError, "label ids from 0 to 0"),
        (Arcs([0], [1], Column(np.array([0.0]), ["a"])), TypeError, "whole numbers"),
        (Arcs([0], [1], Column(np.array([0]), [3])), TypeError, "label every arc with a string"),
        (Arcs([0], [1], weights=[1, 2]), ValueError, "1 words and 2 weights"),
        (Arcs([0], [1], weights="1"), TypeError, "numbers as weights"),
        (Arcs([0], [1], weights=-1), ValueError, "the weight -1"),
        (Arcs([0], [1], weights=np.nan), ValueError, "the weight nan"),
        (Arcs([0], [1], weights=np.inf), ValueError, "the weight inf"),
    ],
)
def test_unsound_arcs_are_refused_by_name(arcs, error, message):
    context = register_context("faulty")(lambda batch: arcs)
    with pytest.raises(error, match=f"Context faulty .*{message}"):
        Pairs.from_corpus([["a", "b"], ["c", "d"]], context, min_count=1)


@pytest.mark.parametrize(
    ("rows", "error", "message"),
    [
        (None, TypeError, "must return or yield"),
        ([0, 1], TypeError, "must return or yield"),
        ([("a", "b")], TypeError, "whole numbers"),
        ([(0, 2)], ValueError, "position 2 for <Sentence 'a b'>"),
        ([(0, -1)], ValueError, "word.head - 1"),
        ([(0, 1, "x"), (1, 0)], TypeError, "label every arc"),
    ],
)
def test_unsound_rows_of_a_sentence_are_refused_by_name(rows, error, message):
    context = register_context("faulty", per_sentence=True)(lambda sentence: rows)
    with pytest.raises(error, match=f"Context faulty .*{message}"):
        Pairs.from_corpus([["a", "b"], ["c", "d"]], context, min_count=1)


def test_a_function_of_one_sentence_that_is_not_marked_so():
    with pytest.raises(TypeError, match="per_sentence=True"):
        show_pairs(lambda sentence: [(0, 1) for word in sentence], ["a", "b"])
