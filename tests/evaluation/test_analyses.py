import json
from itertools import combinations

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec
from scipy.spatial.distance import cosine

from syntactic_w2v.evaluation import (
    EpochScores,
    accuracy_by_distance,
    analyze_offsets,
    evaluate_analogies,
    evaluate_similarity,
)
from tests.evaluation.models import as_sparse, crossed, nearest_word, unit


def offsets_of(vectors, category):
    return np.array([unit(vectors, f"{category}_y{n}") - unit(vectors, f"{category}_x{n}") for n in range(8)])


@pytest.mark.parametrize("convert", [lambda vectors: vectors, as_sparse])
def test_the_spread_of_offsets(vectors, questions, convert):
    found = analyze_offsets(convert(vectors), questions).categories
    offsets = offsets_of(vectors, "hard")
    lengths = np.linalg.norm(offsets, axis=1)
    assert vars(found["hard"]) == pytest.approx(
        {
            "pairs": 8,
            "length": lengths.mean(),
            "length_sd": lengths.std(),
            "cosine": np.mean([1 - cosine(*two) for two in combinations(offsets, 2)]),
            "spread": np.sqrt(offsets.var(axis=0).sum()),
        },
        abs=1e-6,
    )
    assert found["easy"].cosine > found["hard"].cosine


def test_normalized_offsets_take_their_categorys_mean_length(vectors, questions):
    results = analyze_offsets(vectors, questions).comparison.own
    assert results["unit"].answers == evaluate_analogies(vectors, questions).answers
    for raw, normalized in zip(results["raw"].answers, results["normalized"].answers, strict=True):
        category, a, b, c = raw[:4]
        offset = unit(vectors, b) - unit(vectors, a)
        offset *= np.linalg.norm(offsets_of(vectors, category), axis=1).mean() / np.linalg.norm(offset)
        assert normalized.predicted == nearest_word(vectors, unit(vectors, c) + offset, {a, b, c})
        assert raw.predicted == nearest_word(vectors, vectors[b] - vectors[a] + vectors[c], {a, b, c})


@pytest.mark.parametrize("convert", [lambda vectors: vectors, as_sparse])
def test_accuracy_by_distance(vectors, questions, convert):
    by_distance = sorted(
        (cosine(unit(vectors, a) + unit(vectors, b), unit(vectors, c) + unit(vectors, answers[0])), correct)
        for _, a, b, c, answers, _, correct in evaluate_analogies(vectors, questions).answers
    )
    bins = accuracy_by_distance(convert(vectors), questions, bins=4).bins
    for found, quarter in zip(bins, np.split(np.array(by_distance), 4), strict=True):
        assert found[:3] == pytest.approx((quarter[0, 0], quarter[-1, 0], quarter[:, 0].mean()), abs=1e-6)
        assert (found.score.correct, found.score.answerable) == (quarter[:, 1].sum(), 28)


@pytest.mark.parametrize("analyze", [analyze_offsets, accuracy_by_distance])
@pytest.mark.parametrize("pairs", [{"unknown": 3}, {"unknown": 3, "easy": 3}])
def test_analyses_with_unanswerable_categories_still_display(vectors, analyze, pairs):
    result = analyze(vectors, crossed(**pairs))
    assert "NaN" not in json.dumps(result.to_dict())
    assert "nan" not in str(result) + result._repr_html_()


@pytest.mark.parametrize(("kind", "options"), [(Word2Vec, {}), (FastText, {"bucket": 200})])
def test_the_callback_scores_each_epoch_and_does_not_disturb_training(kind, options):
    questions, random = crossed(word=6), np.random.default_rng(0)
    words = [f"word_{side}{n}" for side in "xy" for n in range(6)]
    sentences = random.choice(words, (200, 8)).tolist()
    judgements = [(words[0], word, n) for n, word in enumerate(words[1:])]
    scores = EpochScores(questions, similarity=[judgements], method="3CosMul")
    options = {"vector_size": 8, "epochs": 3, "workers": 1, "sample": 0, **options}
    model = kind(sentences, callbacks=[scores], **options)

    np.testing.assert_array_equal(model.wv.vectors, kind(sentences, **options).wv.vectors)
    assert scores.results[-1].answers == evaluate_analogies(model, questions, method="3CosMul").answers
    assert scores.similarity_results[-1] == [evaluate_similarity(model, judgements)]
    assert scores.similarity_results[0] != scores.similarity_results[-1]
    assert scores.to_pandas()["epoch"].tolist() == [1, 2, 3]
    assert len(json.loads(json.dumps(scores.to_dict()))["epochs"]) == 3


def test_the_callback_checks_its_options_before_training():
    with pytest.raises(ValueError, match="Unknown method"):
        EpochScores(method="4CosAdd")
