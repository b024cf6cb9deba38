import copy
import json
from types import SimpleNamespace

import numpy as np
import pytest
from gensim.test.utils import datapath
from threadpoolctl import threadpool_limits

from syntactic_w2v import FormatError, evaluate_analogies
from syntactic_w2v.evaluation import Analogies, AnalogyResult, analogy_coverage, load_analogies
from tests.conftest import ROOT
from tests.evaluation.models import as_sparse, crossed, keyed, nearest_word, unit, without

ROYALS = {"man": [1, 0, 0], "woman": [1, 1, 0], "king": [1, 0, 2], "queen": [1, 1, 2], "turnip": [-1, 0, 0]}
ROYAL_QUESTION = {"family": [("man", "woman", "king", "queen")]}


def predictions(result):
    return [answer.predicted for answer in result.answers]


@pytest.fixture(scope="module")
def cased_google_vectors():
    """Part of the Google set's words, some also in another case, with offsets that are right about half the time."""
    random, vectors, offsets = np.random.default_rng(1), {}, {}
    for category, a, b, _, _ in load_analogies():
        offset = offsets.setdefault(category, random.normal(size=12))
        first = vectors.setdefault(a, random.normal(size=12))
        vectors.setdefault(b, first + offset + 0.5 * random.normal(size=12))
    kept = {word: vector for word, vector in vectors.items() if random.random() < 0.6}
    kept |= {word.swapcase(): kept[word] + 0.3 * random.normal(size=12) for word in list(kept)[::3]}
    # gensim gives a word its first spelling's vector, so the set's own spelling comes first.
    return keyed(
        {
            word: kept[word]
            for word in sorted(random.permutation(list(kept)).tolist(), key=lambda word: word not in vectors)
        }
    )


@pytest.mark.parametrize(
    ("restrict_vocab", "case_insensitive"), [(300_000, True), (550, True), (300_000, False)]
)
def test_counts_equal_gensims(cased_google_vectors, restrict_vocab, case_insensitive):
    settings = {"restrict_vocab": restrict_vocab, "case_insensitive": case_insensitive}
    accuracy, sections = cased_google_vectors.evaluate_word_analogies(
        datapath("questions-words.txt"), **settings
    )
    result = evaluate_analogies(cased_google_vectors, **settings)
    ours = [
        (score.correct, score.answerable - score.correct) for score in [*result.categories.values(), result]
    ]
    assert ours == [(len(section["correct"]), len(section["incorrect"])) for section in sections]
    assert 0.1 < result.accuracy == accuracy < 0.9


def test_the_google_groups_are_the_thesiss():
    result = evaluate_analogies(keyed(ROYALS))
    totals = {group: score.total for group, score in result.groups.items()}
    assert totals == {"lexical": 11_280, "grammatical": 8264, "derivational": 992, "inflectional": 7272}
    assert {"opposite", "nationality-adjective"} < set(result.analogies.groups["lexical"])
    assert (result.correct, result.answerable, result.total) == (2, 2, 19_544)


def test_a_category_with_nothing_answerable_has_no_score():
    currency = evaluate_analogies(keyed(ROYALS)).categories["currency"]
    assert (currency.accuracy, currency.interval, currency.coverage, currency.total) == (None, None, 0, 866)


@pytest.mark.parametrize("method", ["3CosAdd", "3CosMul", "3CosAvg"])
def test_vectors_that_can_answer_nothing_have_no_accuracy(vectors, method):
    with pytest.warns(UserWarning, match="4 of its 4 words have no vector, such as 'man'.* look like 'other"):
        assert evaluate_analogies(vectors, ROYAL_QUESTION, method=method).accuracy is None


@pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")
def test_3cosmul_answers_as_gensim_does(vectors, questions):
    expected = [vectors.most_similar_cosmul([b, c], [a], topn=1)[0][0] for _, a, b, c, _ in questions]
    assert predictions(evaluate_analogies(vectors, questions, method="3cosmul")) == expected
    assert expected != predictions(evaluate_analogies(vectors, questions))


def test_3cosavg_adds_the_mean_offset_of_the_other_pairs(vectors, questions):
    expected = []
    for category, _, _, c, _ in questions:
        others = [n for n in range(8) if f"{category}_x{n}" != c]
        offsets = [unit(vectors, f"{category}_y{n}") - unit(vectors, f"{category}_x{n}") for n in others]
        expected.append(nearest_word(vectors, unit(vectors, c) + np.mean(offsets, axis=0), {c}))
    assert predictions(evaluate_analogies(vectors, questions, method="3CosAvg")) == expected


def test_the_thesis_protocol_adds_raw_vectors_and_allows_query_words(vectors, questions):
    expected = [
        nearest_word(vectors, vectors[b] - vectors[a] + vectors[c], ()) for _, a, b, c, _ in questions
    ]
    result = evaluate_analogies(vectors, questions, protocol="thesis")
    assert predictions(result) == expected
    assert any(answer.predicted in (answer.b, answer.c) for answer in result.answers)


def test_3cosmul_takes_the_cosines_of_sparse_counts_as_they_are(vectors, questions):
    counts = keyed(
        {word: np.maximum(vectors[word] - 0.5, 0) + np.eye(16)[0] / 99 for word in vectors.index_to_key}
    )
    expected = []
    for _, *words, _ in questions:
        a, b, c = (counts.most_similar(word, topn=None) for word in words)
        ranked = (counts.index_to_key[row] for row in np.argsort(-b * c / (a + 0.01)))
        expected.append(next(word for word in ranked if word not in words))
    assert predictions(evaluate_analogies(as_sparse(counts), questions, method="3CosMul")) == expected
    assert predictions(evaluate_analogies(counts, questions, method="3CosMul")) != expected
    signed = (evaluate_analogies(each, questions, method="3CosMul") for each in (vectors, as_sparse(vectors)))
    assert predictions(next(signed)) == predictions(next(signed))


@pytest.mark.parametrize(
    ("options", "predicted"),
    [
        ({}, "queen"),
        ({"method": "3CosMul"}, "queen"),
        ({"method": "3CosAvg"}, "lady"),
        ({"protocol": "thesis"}, "lady"),
    ],
)
def test_no_listed_answer_of_the_example_pair_may_answer(tmp_path, options, predicted):
    (tmp_path / "gender.txt").write_text("gnu\tcow\nman\twoman/dame/lady\nking\tqueen\n")
    vectors = keyed({"lady": [1, 1, 2], **ROYALS, "queen": [0.5, 1, 1], "turnip": [0, -1, 0]})
    if options.get("method") == "3CosAvg":
        vectors["lady"] = unit(vectors, "king") + unit(vectors, "woman") - unit(vectors, "man")
    answers = {(each.a, each.c): each for each in evaluate_analogies(vectors, tmp_path, **options).answers}
    assert answers["man", "king"].predicted == predicted


@pytest.mark.parametrize("options", [{}, {"method": "3CosAvg"}, {"protocol": "thesis"}])
def test_sparse_vectors_answer_as_dense_ones_do(vectors, questions, options):
    thinned = keyed({word: np.maximum(vectors[word], 0) for word in vectors.index_to_key})
    dense, sparse = (evaluate_analogies(each, questions, **options) for each in (thinned, as_sparse(thinned)))
    assert predictions(sparse) == predictions(dense)
    assert dense.correct


def test_answers_do_not_depend_on_blas_threads(cased_google_vectors):
    with threadpool_limits(1):
        one = evaluate_analogies(cased_google_vectors)
    with threadpool_limits(2):
        assert evaluate_analogies(cased_google_vectors).answers == one.answers


def test_the_vectors_are_left_unchanged_and_stale_norms_are_ignored(vectors, questions):
    stale = copy.deepcopy(vectors)
    stale.norms = np.zeros(len(stale), np.float32)
    stale.vectors.flags.writeable = False
    assert evaluate_analogies(stale, questions).answers == evaluate_analogies(vectors, questions).answers
    assert not stale.norms.any()
    assert stale.key_to_index == vectors.key_to_index


@pytest.mark.parametrize("dtype", [np.float16, np.float64, np.int8])
def test_a_model_with_vectors_of_any_type(dtype):
    wv = SimpleNamespace(index_to_key=list(ROYALS), vectors=np.array(list(ROYALS.values()), dtype))
    assert evaluate_analogies(SimpleNamespace(wv=wv), ROYAL_QUESTION).accuracy == 1


def test_any_of_several_answers_is_right_and_one_known_answer_is_enough():
    rows = [
        ("man", "woman", "king", ["empress", "turnip", "queen"]),
        ("man", "woman", "king", ["empress", "turnip"]),
        ("man", "woman", "king", ["empress"]),
    ]
    result = evaluate_analogies(keyed(ROYALS), {"family": rows})
    assert [answer[-2:] for answer in result.answers] == [("queen", True), ("queen", False), (None, None)]


def test_a_tie_goes_to_the_earlier_word_and_a_zero_vector_is_harmless():
    vectors = keyed({"nothing": [0, 0, 0], "regent": ROYALS["queen"], **ROYALS})
    assert predictions(evaluate_analogies(vectors, ROYAL_QUESTION)) == ["regent"]


def test_a_question_with_no_candidate_left_is_wrong():
    result = evaluate_analogies(keyed({"a": [1, 0], "b": [0, 1]}), {"loop": [("a", "b", "a", "b")]})
    assert result.answers[0][-2:] == (None, False)


@pytest.mark.parametrize("convert", [lambda vectors: vectors, as_sparse])
def test_a_vector_that_is_not_finite_is_named(convert):
    with pytest.raises(ValueError, match="'turnip' holds NaN"):
        evaluate_analogies(convert(keyed({**ROYALS, "turnip": [np.nan, 0, 0]})), ROYAL_QUESTION)


def test_users_groups_replace_the_sets_own_and_leave_it_alone():
    result = evaluate_analogies(keyed(ROYALS), groups={"mine": ["family", "gram8-plural"]})
    assert {group: score.total for group, score in result.groups.items()} == {"mine": 506 + 1332}
    assert "lexical" in load_analogies().groups


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "3CosMull"}, "Unknown method"),
        ({"protocol": "theses"}, "Did you mean 'thesis'"),
        ({"protocol": "thesis", "method": "3CosMul"}, "its method is"),
        ({"groups": {"money": ["curency"]}}, "Did you mean 'currency'"),
        ({"restrict_vocab": 0}, "at least 1"),
        ({"analogies": {"short": [("a", "b", "c")]}}, "four words"),
        ({"analogies": {"none": []}}, "no questions"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        evaluate_analogies(keyed(ROYALS), **options)


def test_coverage_before_training_is_the_coverage_after(vectors, questions):
    smaller = without(vectors, "easy_y0")
    coverage = analogy_coverage(iter(smaller.index_to_key), questions)
    assert (coverage.categories["easy"].answerable, coverage.categories["easy"].total) == (7 * 6, 8 * 7)
    assert coverage.overall.coverage == evaluate_analogies(smaller, questions).coverage
    assert coverage.missing == ["easy_y0"]


def test_a_result_survives_json(vectors, questions):
    result = evaluate_analogies(without(vectors, "easy_y0"), questions)
    stored = json.loads(json.dumps(result.to_dict(answers=True), allow_nan=False))
    rebuilt = AnalogyResult.from_dict(stored, questions)
    assert rebuilt.answers == result.answers
    assert rebuilt.to_dict() == result.to_dict()
    with pytest.raises(ValueError, match="other questions"):
        AnalogyResult.from_dict(stored, crossed(easy=8, hard=7))
    with pytest.raises(ValueError, match="without its answers"):
        AnalogyResult.from_dict(result.to_dict(), questions)
    with pytest.raises(FormatError, match="damaged"):
        AnalogyResult.from_dict({**stored, "correct": []}, questions)


def test_a_result_stored_by_version_1_opens():
    stored = json.loads((ROOT / "tests/saved/analogy-result-1.json").read_text())
    assert predictions(AnalogyResult.from_dict(stored, Analogies(ROYAL_QUESTION))) == ["queen"]


def test_results_display_as_text_html_and_pandas():
    result = evaluate_analogies(keyed(ROYALS), {"<script>\x1b": [("a", "b", "c", "d")], **ROYAL_QUESTION})
    assert "&lt;script&gt;" in result._repr_html_()
    assert "<script>" not in result._repr_html_()
    assert str(result).splitlines()[2].split() == ["category", r"<script>\x1b", *"---001", "0.0000"]
    np.testing.assert_equal(result.to_pandas()["accuracy"].tolist(), [np.nan, 1, 1, 1])
    assert result.answers_to_pandas().query("correct")["predicted"].tolist() == ["queen"]
