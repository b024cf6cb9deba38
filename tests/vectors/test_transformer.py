import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from syntactic_w2v.vectors.transformer import TextVectorizer
from tests.vectors.samples import keyed

WORDS = ["good", "bad", "do", "n't", "e-mail", "हिन्दी", "new york"]
VECTORS = keyed(WORDS, np.eye(7))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Good, good... BAD gnu!", "good good bad"),
        ('("Don\'t") good/bad', "do n't good bad"),
        ("E-mail. हिन्दी।", "e-mail हिन्दी"),
    ],
)
def test_a_text_is_the_mean_of_its_known_words(text, words):
    rows = TextVectorizer(VECTORS).fit_transform(iter([text, "", "gnu", ["New York"]]))
    assert np.allclose(
        rows, [VECTORS[words.split()].mean(axis=0), np.zeros(7), np.zeros(7), VECTORS["new york"]]
    )


def test_idf_is_scikit_learns():
    texts = ["good good bad", "good do", "good bad"]
    ours = TextVectorizer(VECTORS, weighting="idf", normalize=True).fit(texts)
    assert np.allclose(
        ours.transform(texts), TfidfVectorizer(vocabulary=WORDS).fit_transform(texts).toarray()
    )


def test_a_grid_search_over_a_column_of_texts():
    pipeline = make_pipeline(TextVectorizer(VECTORS).set_output(transform="pandas"), LogisticRegression())
    search = GridSearchCV(pipeline, {"textvectorizer__weighting": ["uniform", "idf"]}, cv=2)
    search.fit(pd.Series(["Good!", "Bad!"] * 4), [1, 0] * 4)
    assert search.best_estimator_[0].vectors is VECTORS
    assert search.best_estimator_[0].transform(["good"]).columns[0] == "textvectorizer0"
    assert pickle.loads(pickle.dumps(search)).predict(["so bad", "so good"]).tolist() == [0, 1]


@pytest.mark.parametrize("texts", ["good", pd.DataFrame({"text": ["good"]}), ["good", None], [float("nan")]])
def test_what_is_not_a_column_of_texts_is_refused(texts):
    with pytest.raises(ValueError, match=r"one column of texts|Fill empty cells"):
        TextVectorizer(VECTORS).fit_transform(texts)


class RowsAsTexts(TextVectorizer):
    """The estimator checks feed only numbers, and skip a transformer of texts. This spells each row as a text."""

    def _count(self, texts):
        return super()._count(
            [" ".join(WORDS[int(abs(9 * x)) % 6] for x in row) for row in np.asarray(texts)]
        )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_estimator_checks():
    vectorizer = TextVectorizer(VECTORS, weighting="idf")
    estimator_checks.check_estimator(vectorizer)
    checks = """
        no_attributes_set_in_init do_not_raise_errors_in_init_or_set_params get_params_invariance set_params
        estimator_repr mixin_order valid_tag_types estimators_fit_returns_self estimators_overwrite_params
        dont_overwrite_parameters estimators_pickle pipeline_consistency fit_score_takes_y fit_idempotent
        fit_check_is_fitted dict_unchanged transformers_unfitted methods_subset_invariance
        methods_sample_order_invariance readonly_memmap_input
    """
    for name in checks.split():
        getattr(estimator_checks, f"check_{name}")("RowsAsTexts", RowsAsTexts(VECTORS, weighting="idf"))
    assert clone(vectorizer).get_params() == vectorizer.get_params()
