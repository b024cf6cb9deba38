import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v import Corpus, SyntacticWord2Vec, evaluate_similarity, search_contexts, show_pairs
from syntactic_w2v.contexts import get_context
from syntactic_w2v.evaluation import Judgements
from syntactic_w2v.study.search.mixes import Mixes
from tests.study.sets import ANALOGIES, SAME_FUNCTION, SAME_TOPIC

SMALL = {"vector_size": 16, "epochs": 3, "workers": 1}


def test_it_finds_a_window_for_topics_and_syntax_for_functions(corpus):
    topics, functions = (
        search_contexts(corpus, similarity=pairs, max_trials=14, **SMALL)
        for pairs in (SAME_TOPIC, SAME_FUNCTION)
    )
    assert topics.context.uses_window
    assert "dep" in str(functions.context)
    held_out = {row["context"]: row["held out"] for row in functions.held_out.rows}
    assert functions.held_out_score == held_out["best"] > held_out["window(5, dynamic)"] + 0.1
    assert functions.development_score == functions.trials.to_pandas().development.max()
    assert (len(functions.trials.rows), functions.converged) == (14, False)

    model = SyntacticWord2Vec(corpus, context=str(topics.context), **SMALL)
    scores = [evaluate_similarity(model, part).spearman for part in Judgements(SAME_TOPIC).split()]
    assert scores == pytest.approx([topics.development_score, topics.held_out_score])
    assert json.loads(json.dumps(topics.to_dict()))["context"] == str(topics.context)


def test_on_scores_that_are_noise_it_returns_the_window(corpus):
    scores = np.random.default_rng(0).random(len(SAME_TOPIC))
    noise = [(first, second, score) for (first, second, _), score in zip(SAME_TOPIC, scores, strict=True)]
    search = search_contexts(corpus, similarity=noise, max_trials=12, **SMALL)
    assert str(search.context) == "window(5, dynamic)" != str(search.leader)
    assert search.p_value > 0.05
    assert "may be noise" in repr(search)


def test_probes_alone_choose_syntax(corpus):
    search = search_contexts(corpus, probes=True, windows=[10], max_trials=3, **SMALL)
    assert "dep" in str(search.context)
    assert {row["set"] for row in search.held_out.rows} == {"probes"}


def test_the_held_out_part_has_no_say(corpus):
    development, held_out = Judgements(SAME_FUNCTION).split()
    flipped = [*development, *((first, second, -score) for first, second, score in held_out)]
    one, other = (
        search_contexts(corpus, similarity=pairs, max_trials=7, **SMALL) for pairs in (SAME_FUNCTION, flipped)
    )
    assert [row["context"] for row in one.trials.rows] == [row["context"] for row in other.trials.rows]
    assert (one.context, one.held_out_score) == (other.context, pytest.approx(-other.held_out_score))


def test_an_executor_finds_the_same_and_a_later_call_goes_on(corpus, tmp_path):
    options = SMALL | {"similarity": SAME_TOPIC, "analogies": ANALOGIES, "max_trials": 6}
    alone = search_contexts(corpus, **options)
    with ThreadPoolExecutor(2) as executor:
        spread = search_contexts(corpus, executor=executor, out=tmp_path, **options)
    assert spread.to_dict() == alone.to_dict()
    assert search_contexts(corpus, out=tmp_path, time_budget=0, **options).to_dict() == alone.to_dict()


def test_with_no_time_it_finishes_the_first_trial_alone(corpus):
    search = search_contexts(corpus, similarity=SAME_TOPIC, time_budget=0, **SMALL)
    assert (str(search.context), len(search.trials.rows), search.converged) == (
        "window(5, dynamic)",
        1,
        False,
    )


def test_the_deadline_stops_a_trial_between_epochs(corpus, monkeypatch):
    now, train = [0.0], SyntacticWord2Vec.train

    def slow(model, *arguments, **options):
        now[0] += 40
        return train(model, *arguments, **options)

    monkeypatch.setattr(time, "time", lambda: now[0])
    monkeypatch.setattr(SyntacticWord2Vec, "train", slow)
    search = search_contexts(corpus, similarity=SAME_TOPIC, time_budget=100, **SMALL)
    assert (len(search.trials.rows), now[0]) == (2, 120)


def test_without_trees_it_tries_windows_until_none_helps(corpus):
    tokens = [[word.form for word in sentence] for sentence in corpus[:1000]]
    search = search_contexts(tokens, similarity=SAME_TOPIC, windows=[1, 8], model="ppmi", workers=1)
    assert search.converged
    assert "window(8" in str(search.context)


def test_a_context_that_drops_words_is_scored_on_the_same_pairs(corpus):
    pairs = [
        *SAME_TOPIC,
        *((word, "pilot", 0.0) for word in ("at", "near", "inside", "with", "during", "after")),
    ]
    assert "near" in SyntacticWord2Vec(corpus, context="deps", **SMALL).dropped_words
    search = search_contexts(corpus, similarity=pairs, max_trials=2, **SMALL)
    assert {row["answerable"] for row in search.held_out.rows} == {len(Judgements(pairs).split()[1])}


@pytest.fixture(scope="module")
def sentence(worked_path):
    return Corpus.from_conllu(worked_path)[0]


@given(st.tuples(*[st.sampled_from([0, 0.5, 1, 2])] * 3).filter(any))
def test_each_relation_gets_its_own_weight(sentence, weights):
    mixes = Mixes.of([5], {"amod": 2, "det": 2, "nsubjI": 1, "obl:near": 1}, ["amod", "det"])
    context = mixes.context((5, 0, 0, *weights))
    assert get_context(str(context)) == context
    by_label = {"amod": weights[0], "det": weights[1]}
    expected = {
        pair: by_label.get(pair[1].partition("_")[0].removesuffix("I"), weights[2])
        for pair in show_pairs("deps", sentence)
    }
    shown = show_pairs(context, sentence)
    assert dict(zip(shown, shown.weights, strict=True)) == {pair: w for pair, w in expected.items() if w}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"similarity": [(f"x{n}", "pilot", n) for n in range(20)]}, "only 0 of the 10"),
        ({"relations": ["nsbj"]}, "Did you mean 'nsubj'"),
        ({"window": 3}, "windows="),
        ({"similarity": []}, "at least one set"),
        ({"time_budget": -1}, "time_budget must be"),
    ],
)
def test_a_mistake_is_refused(corpus, arguments, message):
    with pytest.raises(ValueError, match=message):
        search_contexts(corpus, **{"similarity": SAME_TOPIC} | arguments)
