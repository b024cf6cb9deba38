"""What holds for any tree, however ungrammatical."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v.corpus.roles import semantic_roles
from syntactic_w2v.corpus.roles._arcs import Labeller
from syntactic_w2v.corpus.roles.categories import _relations
from tests.corpus.roles.sentences import conllu, whole_span
from tests.corpus.samples import from_conllu_bytes

WORDS = [
    "have/VBZ",
    "ask/VB",
    "say/VBD",
    "go/VBG",
    "built/VBN",
    "can/MD",
    "to/TO",
    "by/IN",
    "who/WP",
    "easy/JJ",
    "day/NN",
]
RELATIONS = [name for name, relation in _relations.items() if relation] + ["dep"]


def random_sentence(random):
    length = random.randint(1, 25)
    order = random.sample(range(1, length + 1), length)
    heads = {word: random.choice(order[max(0, i - 3) : i] or [0]) for i, word in enumerate(order)}
    enhanced = random.random() < 0.3

    def word(number):
        other = random.choice([head for head in range(length + 1) if head != number])
        edge = f"{other}:{random.choice(RELATIONS)}" if enhanced else "_"
        return f"{random.choice(WORDS)}/{heads[number]}/{random.choice(RELATIONS)}/{edge}"

    return conllu(" ".join(map(word, range(1, length + 1))))


def arcs(span, shift=0):
    roles = semantic_roles(span)
    return [(a + shift, p + shift, roles.names[label]) for a, p, label in np.stack(roles[:3], 1).tolist()]


@given(st.randoms(use_true_random=True))
def test_a_sentence_gets_the_same_distinct_arcs_in_any_span(random):
    corpus = from_conllu_bytes(["".join(random_sentence(random) for _ in range(30)).encode()])
    span = corpus.span(0, len(corpus))
    together = arcs(span)
    assert together == [
        arc for i, start in enumerate(span.offsets[:-1]) for arc in arcs(corpus.span(i, i + 1), start)
    ]
    assert len({arc[:2] for arc in together}) == len(together)
    assert all(argument != predicate for argument, predicate, _ in together)


def test_an_empty_span_has_no_arcs():
    assert arcs(from_conllu_bytes([conllu("go/VB/0/root").encode()]).span(0, 0)) == []


def test_thousands_of_conjuncts_share_a_bounded_number_of_thousands_of_modifiers():
    n = 5000
    verb = n + 2
    words = [f"now/RB/{verb}/advmod"] * n + [f"she/PRP/{verb}/nsubj", "sang/VBD/0/root"]
    roles = semantic_roles(whole_span(conllu(" ".join(words + [f"ran/VBD/{verb}/conj"] * n))))
    assert np.count_nonzero(roles.argument == n) == n + 1
    assert np.bincount(roles.predicate)[verb:].tolist() == [1 + 6] * n


def test_control_passes_down_a_chain_of_any_depth():
    n = 20_000
    words = [f"try/VB/{i + 2}/xcomp" for i in range(n)] + ["tries/VBZ/0/root", f"she/PRP/{n + 1}/nsubj"]
    roles = semantic_roles(whole_span(conllu(" ".join(words))))
    assert np.count_nonzero(roles.argument == n + 1) == n + 1


def test_the_kernel_trusts_no_index():
    wild = np.array([7, -5, 2**31 - 1], np.int32)
    table, edges = (wild, np.ones(2, np.uint32)), (wild, wild, np.full(3, 2, np.uint32))
    assert Labeller(np.array([0, 3]), wild, table, [table] * 4, edges).run().size == 0
    with pytest.raises(ValueError, match="offsets"):
        Labeller(np.array([0, 9, 3]), wild, table, [table] * 4, edges)
