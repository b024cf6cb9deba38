"""PropBank columns come first, then enhanced dependencies, then the tree."""

import pytest

from benchmarks.roles import scores
from syntactic_w2v import Corpus
from syntactic_w2v.corpus.roles import semantic_roles
from tests.corpus.roles.sentences import conllu, expected, roles_of
from tests.corpus.samples import from_conllu_bytes

ANNOTATED = (
    "1\tPlanes\tplane\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\t_\tARG4\n"
    "2\ttake\ttake\tVERB\tVBP\t_\t0\troot\t_\t_\ttake_off.19\tV\n"
    "3\toff\toff\tADP\tRP\t_\t2\tcompound:prt\t_\t_\t_\tC-V\n\n"
)
PLAIN = conllu("she/PRP/2/nsubj flies/VBZ/0/root")


def test_propbank_columns_are_taken_as_they_are():
    assert roles_of(ANNOTATED) == {"take ARG4 Planes"}
    assert roles_of(ANNOTATED, propbank=False) == {"take ARG0 Planes"}


def test_each_sentence_of_a_mixed_corpus_uses_its_own_source():
    corpus = from_conllu_bytes([text.encode() for text in (PLAIN, ANNOTATED, PLAIN)])
    roles = semantic_roles(corpus.span(0, 3))
    assert roles.argument.tolist() == [0, 2, 5]
    assert [roles.names[label] for label in roles.label] == ["ARG0", "ARG4", "ARG0"]
    assert all(semantic_roles(sentence.span).names == roles.names for sentence in corpus)


def test_an_enhanced_subject_overrules_the_rule_of_control():
    text = conllu(
        "she/PRP/2/nsubj/2:nsubj|5:nsubj:xsubj assured/VBD/0/root/0:root him/PRP/2/obj/2:obj "
        "to/TO/5/mark/5:mark land/VB/2/xcomp/2:xcomp"
    )
    shared = "assured ARG0 she ARG1 him ARG2 land; "
    assert roles_of(text) == expected(shared + "land ARG0 she")
    assert roles_of(text, enhanced=False) == expected(shared + "land ARG0 him")


def test_enhanced_edges_add_conjoined_arguments_and_rules_fill_in_the_rest():
    text = conllu(
        "Ann/NNP/4/nsubj/4:nsubj and/CC/3/cc/3:cc Bo/NNP/1/conj/1:conj:and|4:nsubj left/VBD/0/root/0:root "
        "waving/VBG/4/advcl/4:advcl"
    )
    assert roles_of(text) == expected("left ARG0 Ann ARG0 Bo ARGM-ADV waving; waving ARG0 Ann")


def test_token_lists_have_no_roles():
    with pytest.raises(ValueError, match="no dependency trees"):
        semantic_roles(Corpus.from_tokens([["she", "flies"]]).span(0, 1))


def test_another_scheme_of_relations_is_refused():
    with pytest.raises(
        ValueError, match="Universal Dependencies or ClearNLP relations, but this corpus has 'sb', 'oa'"
    ):
        roles_of(conllu("sie/PPER/2/sb liest/VVFIN/0/ROOT Bücher/NN/2/oa"))


def test_the_rules_agree_with_propbank(shared_data):
    figures = scores(shared_data / "treebanks" / "en_ewt-up-dev.conllu", None)
    assert figures["rules"]["gold_arcs"] == 6463
    assert figures["direct dependents"]["f1"] == pytest.approx(0.87, abs=0.01)
    assert figures["rules"]["f1"] >= 0.94
