import numpy as np
import pytest
from gensim.models import KeyedVectors

from syntactic_w2v.evaluation import evaluate_similarity, load_analogies


def test_questions_without_a_category_are_told_their_shape():
    with pytest.raises(TypeError, match="under their categories"):
        load_analogies([("a", "b", "c", "d")])


def test_a_switch_is_not_a_string():
    vectors = KeyedVectors(2)
    vectors.add_vectors(["a", "b"], np.eye(2))
    with pytest.raises(ValueError, match="case_insensitive must be True or False"):
        evaluate_similarity(vectors, [("a", "b", 1.0)], case_insensitive="false")
