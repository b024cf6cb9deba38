import warnings
from itertools import count

import numpy as np
import pytest
from click.testing import CliRunner
from gensim.models import KeyedVectors
from gensim.models.fasttext_inner import compute_ngrams

from syntactic_w2v import Corpus, Pairs, SyntacticWord2Vec, evaluate_analogies, train_recipe
from syntactic_w2v.cli import main
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.datasets.lexicon import FUNCTIONS, TOPICS
from syntactic_w2v.ensemble.recipe.annotations import Annotations
from syntactic_w2v.ensemble.recipe.contrast import pushes
from syntactic_w2v.ensemble.recipe.crowding import crowding, with_isolation
from syntactic_w2v.ensemble.recipe.morphology import ToBase, base_rows, share_ordinary
from syntactic_w2v.ensemble.recipe.spelling import from_subwords, spelled_alike
from syntactic_w2v.ensemble.recipe.views import _NARROW, _SYNTAX, Views
from syntactic_w2v.errors import InputWarning
from syntactic_w2v.pairs import PairOptions

UNPARSED_VIEWS = {"forms", "topics", "positions", "subwords"}
LETTERS = str.maketrans("01234", "aeist")


@pytest.fixture(scope="module")
def treebank():
    return make_treebank(1000)


@pytest.fixture(scope="module")
def vectors(treebank):
    return train_recipe(treebank, 40)


@pytest.fixture(scope="module")
def tokens(treebank):
    return [[word.form for word in sentence] for sentence in treebank]


def views_of(vectors):
    return set(vectors.lifecycle_events[-1]["views"])


def compiled(tmp_path, sentences):
    """A corpus of sentences of `form lemma upos xpos feats head relation` lines."""
    text = ""
    for sentence in sentences:
        for number, line in enumerate(sentence.strip().splitlines(), 1):
            text += "\t".join([str(number), *line.split(), "_", "_"]) + "\n"
        text += "\n"
    (tmp_path / "made.conllu").write_text(text, encoding="utf-8")
    return Corpus.from_conllu(tmp_path / "made.conllu")


def test_it_has_the_words_and_counts_of_a_plain_model_and_beats_it(treebank, vectors):
    plain = SyntacticWord2Vec(treebank, context="window", vector_size=40, epochs=40).wv
    assert vectors.index_to_key == plain.index_to_key
    assert vectors.get_vecattr("pilot", "count") == plain.get_vecattr("pilot", "count")
    assert vectors.vectors.shape == plain.vectors.shape
    assert np.linalg.norm(vectors.vectors, axis=1) == pytest.approx(1, abs=1e-5)
    ours, theirs = (evaluate_analogies(each).groups["inflectional"].accuracy for each in (vectors, plain))
    assert ours > max(0.7, theirs + 0.3)
    assert vectors.lifecycle_events[-1]["recipe"] == "blend-3"


def test_words_whose_lemmas_are_all_rare_keep_less_to_themselves(treebank, vectors, tmp_path):
    """A parser gives some words many lemmas, so that the models of lemmas have none of them."""
    nouns = [noun.singular.form for topic in TOPICS for kind in FUNCTIONS for noun in topic.nouns[kind]]
    nouns = [noun for noun in nouns[::2] if noun in vectors]
    numbers = count()

    def line(word):
        lemma = f"lemma{next(numbers)}" if word.form in nouns else word.lemma
        return f"{word.form} {lemma} {word.upos} {word.xpos} _ {word.head} {word.relation}"

    corpus = compiled(tmp_path, ["\n".join(map(line, sentence)) for sentence in treebank])

    def share_from_the_same_group(vectors):
        return np.mean([other in nouns for noun in nouns for other, _ in vectors.most_similar(noun, topn=3)])

    second, third = (
        share_from_the_same_group(train_recipe(corpus, 40, recipe=name)) for name in ("blend-2", "blend-3")
    )
    assert third < second - 0.05


def test_the_first_blend_is_still_there_and_the_second_sets_inflections_further_off(treebank):
    first, second = (train_recipe(treebank, recipe=name) for name in ("blend-1", "blend-2"))
    assert first.lifecycle_events[-1]["recipe"] == "blend-1"
    assert views_of(first) == {"forms", "spelling", "inflection", "narrow", "wide", "syntax"}
    assert second.similarity("pilot", "pilots") < min(0.72, first.similarity("pilot", "pilots"))
    assert not second["pilot"][-9:-1].any()
    assert np.linalg.norm(second["pilots"][-9:-1]) > 0.6


def test_words_that_stand_together_are_pushed_apart_if_they_are_alike():
    pairs = Pairs.from_iterable([("a", "b", 6), ("b", "a", 6), ("c", "a", 3)])
    vectors = np.array([[1, 0], [0.6, 0.8], [0, 1]], np.float32)
    # The bond of a and b is (6 - 1) / (6 + 10). c's cosine to a is 0, so it stays.
    expected = 5 / 16 * np.array([[0.4, -0.8], [-0.4, 0.8], [0, 0]])
    assert pushes(pairs, vectors, pairs.counts(), 1) == pytest.approx(expected, abs=1e-6)
    assert pushes(pairs, vectors, pairs.counts(), 100) == pytest.approx(0.8 * 16 / 5 * expected, abs=1e-6)


def test_the_bits_depend_on_the_seed_and_not_on_the_workers(treebank, vectors, monkeypatch):
    # Small blocks give the threads something to share, and change only the rounding.
    monkeypatch.setattr("syntactic_w2v.native.arithmetic._BLOCK_ROWS", 50)
    monkeypatch.setattr("syntactic_w2v.ensemble.recipe.annotations._BATCH_WORDS", 3000)
    one, three = (train_recipe(treebank, 40, workers=workers).vectors for workers in (1, 3))
    assert np.array_equal(one, three)
    assert np.allclose(one, vectors.vectors, atol=1e-4)
    assert not np.allclose(train_recipe(treebank, 40, seed=2).vectors, vectors.vectors)


def test_without_a_seed_it_draws_one_and_records_it():
    corpus = make_treebank(100)
    first, second = (train_recipe(corpus, 10, seed=None) for _ in range(2))
    assert not np.array_equal(first.vectors, second.vectors)
    again = train_recipe(corpus, 10, seed=first.lifecycle_events[-1]["seed"])
    assert np.array_equal(again.vectors, first.vectors)


@pytest.mark.parametrize(
    "options",
    [
        {"token": "form", "keep_punct": True, "stop_words": ["the", "a"]},
        {"token": "lower|upos", "max_final_vocab": 60},
        {"token": "lemma", "rewrite": str.upper, "multiword": True},
    ],
)
def test_it_chooses_its_words_as_a_model_does(options):
    corpus = make_treebank(200)
    vectors = train_recipe(corpus, 10, **options)
    assert (
        vectors.index_to_key
        == SyntacticWord2Vec(corpus, context="window", epochs=1, **options).wv.index_to_key
    )
    assert {"wide", "narrow", "syntax"} < views_of(vectors)
    assert np.linalg.norm(vectors.vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_lemmas_are_spelled_as_the_words_are(tmp_path):
    corpus = compiled(tmp_path, ["Saw see VERB VBD _ 0 root", "saw saw NOUN NN _ 0 root"])
    options = PairOptions(token="lower|upos", rewrite=str.upper)
    annotations = Annotations(corpus, {"SAW|NOUN": 0, "SAW|VERB": 1}, options)
    assert annotations.lemmas({"SEE|VERB": 0, "SAW|NOUN": 1}).toarray().tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("option", ["context_token", "window", "epochs"])
def test_an_option_that_it_sets_itself_is_refused(option):
    with pytest.raises(TypeError, match=f"takes no {option}"):
        train_recipe("missing.conllu", **{option: 1})


def test_the_second_blend_takes_token_lists_as_given_and_says_what_they_lack(tokens):
    with pytest.warns(InputWarning, match="no trees and no lemmas and no XPOS tags or features"):
        vectors = train_recipe(tokens[:200], 150, recipe="blend-2")
    assert {"The", "the", "."} <= set(vectors.index_to_key)
    assert vectors.vector_size == 150
    assert np.isfinite(vectors.vectors).all()
    assert views_of(vectors) == {"forms", "spelling", "narrow", "wide", "brief"}


@pytest.fixture(scope="module")
def from_tokens(tokens):
    with warnings.catch_warnings(action="error", category=InputWarning):
        return train_recipe(tokens, 40, workers=1)


def test_token_lists_get_base_forms_and_far_better_analogies(tokens, from_tokens):
    with pytest.warns(InputWarning):
        second = train_recipe(tokens, 40, recipe="blend-2")
    assert views_of(from_tokens) == UNPARSED_VIEWS
    assert from_tokens.index_to_key == second.index_to_key
    assert np.linalg.norm(from_tokens.vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert evaluate_analogies(from_tokens).accuracy > evaluate_analogies(second).accuracy + 0.15


def test_the_bits_from_token_lists_do_not_depend_on_the_workers(tokens, from_tokens):
    assert np.array_equal(train_recipe(tokens, 40, workers=3).vectors, from_tokens.vectors)


def test_base_forms_are_those_of_the_users_own_keys(tokens):
    def rewrite(word):
        return None if word == "the" else word.upper()

    given = [[rewrite(word) for word in sentence if word != "the"] for sentence in tokens]
    vectors = train_recipe(tokens, 40, rewrite=rewrite)
    assert views_of(vectors) == UNPARSED_VIEWS
    assert set(vectors.index_to_key) == set(train_recipe(given, 40).index_to_key)
    to_base = ToBase({"PILOTS": "PILOT"}, rewrite)
    assert [to_base(word) for word in ("pilots", "plane", "the")] == ["PILOT", "PLANE", None]


@pytest.mark.parametrize("spell", ["item{}".format, lambda n: np.base_repr(n, 5).translate(LETTERS)])
def test_ids_get_the_second_blends_bits(tokens, spell):
    words = sorted({word for sentence in tokens for word in sentence})
    numbers = dict(zip(words, np.random.default_rng(0).permutation(len(words)).tolist(), strict=True))
    ids = [[spell(numbers[word]) for word in sentence] for sentence in tokens]
    with pytest.warns(InputWarning):
        second = train_recipe(ids, 10, recipe="blend-2")
    assert np.array_equal(train_recipe(ids, 10).vectors, second.vectors)


def test_no_view_of_token_lists_leaves_a_word_out(tokens):
    # "q" shares no n-gram, and its only neighbours are too rare in those positions to be contexts.
    rare = [["q", word] for word in ("the", "a", "pilot", "plane", "pilots")]
    views = Views(Corpus.from_tokens(tokens + rare), {"min_count": 5, "workers": 1})
    views.add_base_forms(np.arange(len(views.forms)))
    assert "q" in views.forms
    for matrix in views.matrices.values():
        assert np.linalg.norm(matrix, axis=1) == pytest.approx(1, abs=1e-5)


def bases_of(families):
    """Each word's base, where the words of a family have one vector, at right angles to the others'."""
    words = [word for family in families for word in family]
    unit = np.repeat(np.eye(len(families), dtype=np.float32), list(map(len, families)), axis=0)
    return {word: words[row] for word, row in zip(words, base_rows(words, unit), strict=True)}


STEMS = [f"{first}ar{vowel}t" for first in "bcdfg" for vowel in "aeio"]


@pytest.mark.parametrize(
    "family",
    [
        "{0} {0}s",
        "{0}y {0}ies",
        "{0} {0}ted",
        "{0} un{0}",
        "{0}a {0}u",  # Of two that are as long, the more frequent is the base.
        "{0} {0}ful {0}fully un{0}fully",
        "{0}\u093e {0}\u093e\u0913\u0902",  # Hindi's endings are not letters to `str.isalpha`.
    ],
)
def test_a_rule_that_many_alike_pairs_follow_gives_base_forms(family):
    families = [family.format(stem).split() for stem in STEMS]
    assert bases_of(families) == {word: words[0] for words in families for word in words}


@pytest.mark.parametrize(
    "families",
    [
        [[stem, f"{stem}s"] for stem in STEMS[:14]],
        [[word] for stem in STEMS for word in (stem, f"{stem}s")],
        [[word for stem in STEMS for word in (stem, f"{stem}s")]],
        [[f"sku{n}", f"sku{n}x"] for n in range(20)],
    ],
    ids=["too few", "unlike", "all alike", "codes"],
)
def test_other_rules_give_none(families):
    assert all(word == base for word, base in bases_of(families).items())


def test_a_word_unlike_its_seeming_base_keeps_its_own():
    found = bases_of([*([stem, f"{stem}s"] for stem in STEMS), ["new"], ["news"], ["cat", "cats"]])
    assert (found["news"], found["cats"]) == ("news", "cat")


def test_a_chain_of_bases_stops_where_the_meaning_has_drifted():
    words = ["car", "cars", "carss", *(word for stem in STEMS for word in (stem, f"{stem}s"))]
    unit = np.zeros((len(words), 22), np.float32)
    unit[:3, :2], unit[3:, 2:] = [[1, 0], [0.6, 0.8], [0, 1]], np.repeat(np.eye(20), 2, axis=0)
    assert base_rows(words, unit)[:3].tolist() == [0, 0, 2]


def test_a_word_is_ordinary_if_it_is_like_those_that_have_several_forms():
    # Thirty verbs of three forms, and an irregular one. Then ninety names, of which three look like a family.
    bases = np.array([*np.repeat(np.arange(0, 90, 3), 3), 90, 91, 91, 91, *range(94, 181)])
    unit = np.repeat(np.eye(2, dtype=np.float32), [91, 90], axis=0)
    assert share_ordinary(bases, unit, np.full(181, 100)).tolist() == [1] * 91 + [0] * 90


@pytest.mark.parametrize("parsed", [True, False])
def test_every_model_is_given_the_device(treebank, tokens, monkeypatch, parsed):
    devices = []

    def on_the_cpu(*arguments, device, **options):
        devices.append(device)
        return SyntacticWord2Vec(*arguments, **options | {"epochs": 10})

    for module in ("blend", "views"):
        monkeypatch.setattr(f"syntactic_w2v.ensemble.recipe.{module}.SyntacticWord2Vec", on_the_cpu)
    train_recipe(treebank if parsed else tokens, 10, device="cuda:1")
    assert devices == ["cuda:1"] * (5 if parsed else 4)  # The first only checks the options.


def test_subwords_are_the_ridge_regression_of_the_vectors_on_shared_ngrams():
    words, counts = ["cats", "cat", "bats", "bat", "batsman", "owl"], np.array([900, 300, 100, 50, 10, 5])
    vectors = np.random.default_rng(0).normal(size=(6, 30)).astype(np.float32)
    own = [set(compute_ngrams(word, 3, 6)) for word in words]
    has = np.array([[ngram in each for ngram in set.union(*own)] for each in own], float)
    has = has[:, has.sum(axis=0) > 1]
    has /= np.sqrt(np.maximum(has.sum(axis=1, keepdims=True), 1))
    # The mean of a Gaussian process, which is the same regression solved by words in place of n-grams.
    expected = has @ has.T @ np.linalg.solve(has @ has.T + np.diag(0.1 * (1 + 100 / counts)), vectors)
    assert from_subwords(words, vectors, counts, workers=2) == pytest.approx(expected, abs=1e-4)
    assert not from_subwords(["a", "b"], vectors[:2], counts[:2], workers=1).any()


def bare_tree(sentence, scheme):
    """Forms, UPOS and the tree alone. In ClearNLP's relations, a preposition heads its noun."""
    arcs = {number: (word.head, word.relation) for number, word in enumerate(sentence, 1)}
    for number, (noun, relation) in list(arcs.items()):
        if relation == "case" and scheme == "ClearNLP":
            arcs[number], arcs[noun] = (arcs[noun][0], "prep"), (number, "pobj")
    rows = zip(sentence, arcs.values(), strict=True)
    return "\n".join(f"{word.form} _ {word.upos} _ _ {head} {relation}" for word, (head, relation) in rows)


def agreement_in_function(vectors):
    """The share of nouns whose nearest noun is also a person, a thing, a place or an event."""
    nouns = [
        (noun.singular.form, kind) for topic in TOPICS for kind in FUNCTIONS for noun in topic.nouns[kind]
    ]
    words, kinds = map(np.array, zip(*(noun for noun in nouns if noun[0] in vectors), strict=True))
    cosines = vectors[words] @ vectors[words].T - 2 * np.eye(len(words))
    return np.mean(kinds[cosines.argmax(axis=1)] == kinds)


@pytest.fixture(scope="module")
def window_agreement(treebank):
    window = SyntacticWord2Vec(treebank, context="window", vector_size=10).wv
    window.vectors = window.get_normed_vectors()
    return agreement_in_function(window)


@pytest.mark.parametrize("scheme", ["UD", "ClearNLP"])
def test_trees_of_either_kind_group_words_by_function_even_without_lemmas(
    treebank, window_agreement, tmp_path, recwarn, scheme
):
    vectors = train_recipe(compiled(tmp_path, [bare_tree(sentence, scheme) for sentence in treebank]), 10)
    # The syntactic model drops names and prepositions. They keep a vector, so that is not reported.
    assert {"near", "paris"} <= set(vectors.index_to_key)
    [warning] = [str(each.message) for each in recwarn if each.category is not RuntimeWarning]
    assert "has no lemmas and no XPOS" in warning
    assert agreement_in_function(vectors) > max(0.9, window_agreement + 0.1)


@pytest.mark.parametrize("tags", [False, True])
@pytest.mark.parametrize("lemmas", [False, True])
def test_trees_are_used_without_upos_tags(treebank, window_agreement, tmp_path, tags, lemmas):
    def line(word):
        lemma, xpos = word.lemma if lemmas else "_", word.upos if tags else "_"
        return f"{word.form} {lemma} _ {xpos} _ {word.head} {word.relation}"

    corpus = compiled(tmp_path, ["\n".join(map(line, sentence)) for sentence in treebank])
    with pytest.warns(UserWarning, match="no UPOS tags"):
        first, second = (train_recipe(corpus, 12, recipe=recipe) for recipe in ("blend-1", "blend-2"))
    assert "syntax" in views_of(first) & views_of(second)
    assert agreement_in_function(second) > window_agreement


def test_trees_that_give_no_pair_are_done_without(tmp_path, recwarn):
    names = "New New PROPN NNP _ 2 compound\nYork York PROPN NNP _ 0 root"
    vectors = train_recipe(compiled(tmp_path, [names] * 99))
    assert (len(vectors), views_of(vectors)) == (2, {"forms", "spelling", "narrow", "wide"})
    assert any("does without syntax" in str(each.message) for each in recwarn)


def test_a_form_is_shared_among_its_lemmas_and_tags(tmp_path):
    verb, noun = "Saw see VERB VBD Mood=Ind|Tense=Past 0 root", "saw saw PROPN _ _ 0 root"
    corpus = compiled(
        tmp_path, [verb, verb, verb, noun, "saw saw PUNCT X _ 0 root", "owl owl NOUN NN _ 0 root"]
    )
    annotations = Annotations(corpus, {"saw": 0}, PairOptions())
    assert annotations.lemmas({"saw": 0, "see": 1}).toarray().tolist() == [[0.25, 0.75]]
    assert annotations.share_outside(["PROPN"]).tolist() == [0.75]
    assert annotations.inflections().tolist() == [[0.75, 0.75, 0.75, 0, 0]]
    assert annotations.share_inflected().tolist() == [0.75]
    assert Annotations(corpus, {"saw": 0}, PairOptions(token="lemma")).share_inflected().tolist() == [0]


def test_a_case_lies_within_lemmas_and_a_gender_between_them(tmp_path):
    forms = {"kota": "kot", "kotu": "kot", "sovy": "sova", "sove": "sova"}
    corpus = compiled(tmp_path, [f"{form} {lemma} NOUN N _ 0 root" for form, lemma in forms.items()])
    annotations = Annotations(corpus, {form: row for row, form in enumerate(forms)}, PairOptions())
    genitive, masculine = [1, 0, 1, 0], [1, 1, 0, 0]
    found = annotations.share_within_lemmas(np.array([genitive, masculine]).T, np.array([3.0, 1, 1, 1]))
    # The genitive's means are 3/4 and 1/2. So its squares within are 3/16 + 9/16 + 1/4 + 1/4, of 3 + 1.
    assert found == pytest.approx([1.25 / 4, 0])


def test_spelling_gives_a_word_the_vectors_of_others_and_never_its_own():
    # "cats" and "cat" share <ca, cat and <cat; "cats" and "bats" share ats, ts> and ats>. Each counts 1 / (1 + 3).
    found = spelled_alike(["cats", "cat", "bats", "owl"], np.eye(4, dtype=np.float32), 1)
    assert found == pytest.approx(0.75 * np.array([[0, 1, 1, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]))


@pytest.mark.parametrize(
    ("n_words", "epochs", "sample"),
    [
        (1000, 40, 0.0038),
        (1_000_000, 20, 1.2e-4),
        (16_000_000, 10, 3e-5),
        (256_000_000, 5, 3e-5),
        (10**11, 2, 3e-5),
    ],
)
def test_the_effort_follows_the_size_of_the_corpus(n_words, epochs, sample):
    settings = _NARROW.settings(n_words, 5)
    assert (settings["epochs"], settings["sample"]) == (epochs, pytest.approx(sample, rel=0.01))


@pytest.mark.parametrize(
    ("n_words", "min_count", "least"),
    [(1000, 1, 1), (1000, 5, 5), (4_000_000, 5, 10), (16_000_000, 5, 20), (10**11, 5, 20), (10**11, 50, 50)],
)
def test_a_larger_corpus_asks_more_of_a_dependency_context(n_words, min_count, least):
    assert _SYNTAX.settings(n_words, min_count)["context_min_count"] == least
    assert _NARROW.settings(n_words, min_count)["context_min_count"] == min_count


def test_a_word_far_from_the_others_gives_more_of_its_length_to_the_last_dimension():
    # The first two have a mean cosine of 0.5 to the others, and the third 0. Its share is 0.5 * 0.5.
    found = with_isolation(np.array([[1, 0], [1, 0], [0, 1]], np.float32), workers=1)
    assert found == pytest.approx(np.sqrt([[1, 0, 0], [1, 0, 0], [0, 0.75, 0.25]]))


@pytest.mark.parametrize("candidates", [300, 200])
def test_crowding_is_the_mean_cosine_of_gensims_twenty_neighbours(monkeypatch, candidates):
    monkeypatch.setattr("syntactic_w2v.ensemble.recipe.crowding._CANDIDATES", candidates)
    monkeypatch.setattr("syntactic_w2v.ensemble.recipe.crowding._BLOCK", 70)
    vectors = KeyedVectors(8)
    vectors.add_vectors([f"w{row}" for row in range(300)], np.random.default_rng(0).normal(size=(300, 8)))
    expected = [
        np.mean([cosine for _, cosine in vectors.most_similar(word, topn=20, restrict_vocab=candidates)])
        for word in vectors.index_to_key
    ]
    assert crowding(vectors.get_normed_vectors(), workers=2) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("size", [1, 9, 10])
@pytest.mark.parametrize("words", ["a", "ab", "abc"])
def test_a_few_words_in_a_few_dimensions_get_finite_vectors(words, size):
    vectors = train_recipe([list(words) * 5] * 200, size).vectors
    assert vectors.shape == (len(words), size)
    assert np.isfinite(vectors).all()


@pytest.mark.parametrize(
    ("options", "message"), [({"recipe": "blend-9"}, "Known: blend-1"), ({"vector_size": 0}, "at least 1")]
)
def test_options_are_checked_before_the_corpus_is_read(options, message):
    with pytest.raises(ValueError, match=message):
        train_recipe("missing.conllu", **options)


def test_the_command_writes_the_librarys_vectors(treebank, vectors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    treebank.save("corpus")
    run = CliRunner().invoke(main, "train corpus --recipe --vector-size 40 --vectors out.bin")
    assert run.exit_code == 0, run.output
    assert np.array_equal(KeyedVectors.load_word2vec_format("out.bin", binary=True).vectors, vectors.vectors)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("corpus -o model", "with --vectors"),
        ("corpus --vectors out --epochs 3", "--epochs does not apply to --recipe"),
        ("corpus --vectors out -m skipgram", "not both"),
        ("--vectors out", "Give one of"),
    ],
)
def test_the_command_refuses_what_it_would_ignore(line, message):
    run = CliRunner().invoke(main, f"train --recipe {line}")
    assert run.exit_code == 2
    assert message in run.stderr
