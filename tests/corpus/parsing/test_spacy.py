import pytest

from syntactic_w2v import Corpus
from syntactic_w2v.corpus.parsing import read_summary
from syntactic_w2v.corpus.parsing.spacy_parser import SpacyParser, load_spacy
from tests.corpus.parsing.grammar import make_texts, make_trees
from tests.corpus.parsing.views import forms_of

TEXTS = make_texts(8)


def test_a_saved_pipeline_gives_the_trees_of_unseen_sentences(spacy_dir, nlp):
    corpus = Corpus.from_text(TEXTS, parser="spacy", model_dir=spacy_dir)
    gold = [[(w[0], w[3], w[4]) for w in tree.words] for tree in make_trees(24, seed=1)]
    assert sum([(w.form, w.head, w.relation) for w in sentence] in gold for sentence in corpus) >= 20
    assert corpus.fingerprint == Corpus.from_docs(nlp.pipe(TEXTS)).fingerprint


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not(nlp):
    corpus = Corpus.from_text("The pilot  watched\na plane\n\nA horse visited the river.", pipeline=nlp)
    assert forms_of(corpus) == [
        ["The", "pilot", "watched", "a", "plane"],
        ["A", "horse", "visited", "the", "river", "."],
    ]


def test_pretokenized_sentences_are_kept(nlp):
    tokens = ["The", "pilot", "watched", "a", "plane", ".", "A", "horse", "cannot", "visit", "New York"]
    assert forms_of(Corpus.from_text([tokens, ["A"]], pipeline=nlp, pretokenized=True)) == [tokens, ["A"]]


def test_a_long_sentence_becomes_pieces_with_trees_of_their_own(nlp, tmp_path):
    with pytest.warns(UserWarning, match="too long: 1 "):
        corpus = Corpus.from_text(
            "The pilot watched a plane.", pipeline=nlp, max_sentence_length=4, out=tmp_path
        )
    assert forms_of(corpus) == [["The", "pilot", "watched"], ["a", "plane", "."]]
    assert all(any(word.head == 0 for word in sentence) for sentence in corpus)
    assert read_summary(tmp_path).n_split == 1


def test_a_pipeline_that_has_seen_new_words_is_still_the_same_one(nlp, spacy_dir, tmp_path):
    first = Corpus.from_text(TEXTS, parser="spacy", model_dir=spacy_dir, out=tmp_path)
    nlp("Quite unheard-of vocabulary.")
    assert Corpus.from_text(TEXTS, pipeline=nlp, out=tmp_path).fingerprint == first.fingerprint


def test_a_tokenizer_is_never_given_more_bytes_than_the_japanese_one_takes(monkeypatch):
    import spacy

    nlp, sizes = spacy.blank("zh"), []
    nlp.add_pipe("sentencizer")
    make_doc = nlp.make_doc
    monkeypatch.setattr(nlp, "make_doc", lambda text: sizes.append(len(text.encode())) or make_doc(text))
    sentence = "雨" * 99 + "。"
    corpus = Corpus.from_text(sentence * 170, pipeline=nlp, parser=None)
    assert sum(sizes) == 51_000
    assert max(sizes) <= 49_149
    assert ["".join(forms) for forms in forms_of(corpus)] == [sentence] * 170


def test_without_a_parser_text_is_only_tokenized():
    corpus = Corpus.from_text("Er kam z.B. heute. Sie nicht!", "de", parser=None)
    assert forms_of(corpus) == [["Er", "kam", "z.B.", "heute", "."], ["Sie", "nicht", "!"]]
    assert "head" not in corpus.columns
    with pytest.raises(ValueError, match=r"no tokenizer for the language 'zz'.*'xx'"):
        Corpus.from_text("Go.", "zz", parser=None)


def test_a_missing_package_gives_the_command_that_installs_it():
    with pytest.raises(OSError, match="python -m spacy download zz_core_news_sm"):
        Corpus.from_text(TEXTS, "zz", parser="spacy")


def test_a_pipeline_without_a_parser_is_refused():
    import spacy

    with pytest.raises(ValueError, match="no dependency parser"):
        Corpus.from_text(TEXTS, pipeline=spacy.blank("en"))


def test_a_loaded_lemmatizer_keeps_its_answers_and_its_checksum(tmp_path):
    import spacy
    from spacy.lookups import Lookups

    nlp, lookups = spacy.blank("xx"), Lookups()
    lookups.add_table("lemma_rules", {"verb": [["ing", ""], ["ing", "e"]]})
    lookups.add_table("lemma_index", {"verb": ["bake", "walk"]})
    nlp.add_pipe("parser").add_label("dep")
    nlp.add_pipe("attribute_ruler")
    nlp.initialize()
    nlp.get_pipe("attribute_ruler").add([[{"IS_ALPHA": True}]], {"POS": "VERB"})
    nlp.add_pipe("lemmatizer", config={"mode": "rule"}).initialize(lookups=lookups)
    nlp.to_disk(tmp_path / "model")
    loaded = load_spacy("xx", None, str(tmp_path / "model"), False)
    assert loaded.info.identity == SpacyParser(spacy.load(tmp_path / "model"), False).info.identity
    corpus = Corpus.from_text("baking walking", parser="spacy", model_dir=tmp_path / "model")
    assert [word.lemma for sentence in corpus for word in sentence] == ["bake", "walk"]
