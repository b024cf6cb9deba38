import re

import pytest

from syntactic_w2v import Corpus
from tests.corpus.parsing.grammar import make_texts
from tests.corpus.parsing.views import conllu_of, document_ids, forms_of, words_of

TREEBANK = """\
# newdoc id = first
1-2 Zum _ _ _ _ _ _ _ _
1 Zu zu ADP APPR _ 3 case 3:case _
2 dem der DET ART Case=Dat 3 det 3:det _
3 Fluss Fluss NOUN NN _ 0 root 3.1:obl _
3.1 geht gehen VERB VV _ _ _ 0:root _

# newdoc id = second
1 Ja ja INTJ ITJ _ 0 root 0:root _

"""


@pytest.fixture
def make_doc(nlp):
    from spacy.tokens import Doc

    return lambda words, **columns: Doc(nlp.vocab, words, **columns)


def heads_of(corpus):
    return [[(word.form, word.head, word.relation) for word in sentence] for sentence in corpus]


def test_stanza_documents_give_what_from_text_gives(pipeline):
    texts = make_texts(4)
    corpus = Corpus.from_docs(iter(pipeline.bulk_process(texts)), lang="en")
    assert corpus.fingerprint == Corpus.from_text(texts, pipeline=pipeline).fingerprint


def test_a_treebank_that_stanza_has_read_loses_nothing(tmp_path):
    from stanza.utils.conll import CoNLL

    text = "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in TREEBANK.splitlines(True))
    written = conllu_of(Corpus.from_docs(CoNLL.conll2doc(input_str=text, ignore_gapping=False)), tmp_path)
    assert re.sub("# (sent_id|text) = .*\n", "", written) == text


def test_stanza_words_may_lack_trees_and_hold_tabs():
    import stanza

    corpus = Corpus.from_docs(stanza.Document([[{"text": "a\tb\nc"}, {"text": "d"}]]))
    assert forms_of(corpus) == [["a b c", "d"]]
    assert "head" not in corpus.columns


def test_spacy_heads_become_positions_in_the_sentence(make_doc):
    doc = make_doc(
        ["Go", "Pilots", "landed"],
        heads=[0, 2, 2],
        deps=["ROOT", "nsubj", "ROOT"],
        lemmas=["go", "pilot", "land"],
        pos=["VERB", "NOUN", "VERB"],
        tags=["VB", "NNS", "VBD"],
        morphs=["", "Number=Plur", "Tense=Past"],
    )
    corpus = Corpus.from_docs(doc)
    assert words_of(corpus) == [
        [("Go", "go", "VERB", 0, "root")],
        [("Pilots", "pilot", "NOUN", 2, "nsubj"), ("landed", "land", "VERB", 0, "root")],
    ]
    assert (corpus[1][0].xpos, corpus[1][0].feats) == ("NNS", "Number=Plur")
    assert words_of(Corpus.from_docs(doc.sents)) == words_of(corpus)


def test_whitespace_tokens_go_and_their_dependents_move_up(make_doc):
    doc = make_doc(
        ["\n", "Pilots", "land", " ", "well", "\n\n", "Yes", "\t"],
        heads=[1, 2, 2, 2, 3, 5, 5, 7],
        deps=["dep", "nsubj", "ROOT", "dep", "advmod", "ROOT", "intj", "ROOT"],
    )
    assert heads_of(Corpus.from_docs([doc])) == [
        [("Pilots", 2, "nsubj"), ("land", 0, "root"), ("well", 2, "advmod")],
        [("Yes", 0, "root")],
    ]


def test_interleaved_trees_stay_in_one_sentence(make_doc):
    doc = make_doc(["a", "b", "c", "d"], heads=[0, 1, 0, 1], deps=["ROOT", "ROOT", "obj", "obj"])
    assert heads_of(Corpus.from_docs(doc)) == [
        [("a", 0, "root"), ("b", 0, "root"), ("c", 1, "obj"), ("d", 2, "obj")]
    ]


def test_unparsed_and_empty_spacy_documents(make_doc, tmp_path):
    docs = [make_doc([]), make_doc(["a", "b"]), make_doc(["c", "d"], sent_starts=[True, True])]
    corpus = Corpus.from_docs(docs, out=tmp_path / "out")
    assert forms_of(Corpus.load(tmp_path / "out")) == [["a", "b"], ["c"], ["d"]]
    assert "head" not in corpus.columns
    assert document_ids(corpus, tmp_path) == ["2", "3"]


def test_documents_with_and_without_trees_are_not_mixed(make_doc):
    with pytest.raises(ValueError, match=r"docs\[1\] has no trees, but docs\[0\] has"):
        Corpus.from_docs([make_doc(["a"], heads=[0], deps=["ROOT"]), make_doc(["b"])])


def test_what_is_not_a_parsed_document_is_refused():
    import stanza

    with pytest.raises(TypeError, match=r"docs\[0\] .* got str.*from_text"):
        Corpus.from_docs("Some text.")
    with pytest.raises(ValueError, match="text but no sentences"):
        Corpus.from_docs([stanza.Document([], text="Some text.")])
