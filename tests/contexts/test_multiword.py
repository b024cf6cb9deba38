import pytest

from syntactic_w2v import Corpus, Pairs, register_context, show_pairs
from tests.contexts.treebanks import treebank

FRENCH = "Il PRON 2 nsubj, parle VERB 0 root, 3-4 Du, de ADP 5 case, le DET 5 det, chat NOUN 2 obl"
SPANISH = "1-3 dámelo, da VERB 0 root, me PRON 1 iobj, lo PRON 1 obj, todo DET 3 det, ya ADV 1 advmod"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return treebank(tmp_path_factory.mktemp("multiword"), FRENCH, SPANISH)


def test_by_default_the_words_are_the_syntactic_ones(corpus):
    assert show_pairs("dep1", corpus[0])[2:] == [("chat", "de"), ("chat", "le")]


@pytest.mark.parametrize("token", ["lower", "lemma"])
def test_the_written_form_takes_one_place(corpus, token):
    shown = show_pairs("rightwindow(1)", corpus[0], multiword=True, token=token)
    assert shown == [("il", "parle"), ("parle", "du"), ("du", "chat")]


def test_the_token_takes_the_dependents_of_all_its_words(corpus):
    assert show_pairs("dep1", corpus[1], multiword=True) == [("dámelo", "todo"), ("dámelo", "ya")]
    assert show_pairs("sib1", corpus[1], multiword=True) == [("todo", "ya"), ("ya", "todo")]
    assert ("parle", "obl:du_chat") in show_pairs("deps", corpus[0], multiword=True)
    assert show_pairs("srl1", corpus[1], multiword=True) == [("ya", "dámelo")]


def test_the_arcs_of_a_function_of_one_sentence_move_to_the_token(corpus):
    @register_context("next_word", per_sentence=True)
    def next_word(sentence):
        return [(i, i + 1) for i in range(len(sentence) - 1)]

    assert show_pairs(next_word, corpus[1], multiword=True) == [("dámelo", "todo"), ("todo", "ya")]


@pytest.mark.parametrize("context", ["window", "dep2h", "deps", "roles"])
@pytest.mark.parametrize("token", ["form", "lemma"])
def test_a_corpus_gives_the_pairs_of_its_sentences(corpus, context, token):
    options = {"multiword": True, "token": token}
    expected = [pair for sentence in corpus for pair in show_pairs(context, sentence, **options)]
    assert sorted(Pairs.from_corpus(corpus, context, min_count=1, **options)) == sorted(expected)


def test_every_written_token_of_a_french_treebank_is_counted(shared_data):
    path = shared_data / "treebanks" / "fr_gsd-ud-test.conllu"
    rows = [line.split("\t") for line in path.read_text().splitlines() if "\t" in line]
    words = Pairs.from_corpus(Corpus.from_conllu(path), multiword=True).words
    for form in ("du", "au", "aux"):
        assert words.counts[words.index[form]] == sum(row[1].lower() == form for row in rows)
