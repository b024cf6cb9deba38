"""What the catalogue declares is what the trained models are."""

import pytest
from gensim.models import KeyedVectors
from scipy.sparse import issparse

from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.models.catalogue import MODELS, kind_of

SMALL = {"vector_size": 4, "epochs": 1, "n_clusters": 4, "workers": 1}


@pytest.mark.filterwarnings("ignore:The model has learned almost nothing")
@pytest.mark.parametrize("name", MODELS)
def test_a_model_has_the_output_that_its_kind_declares(name):
    kind = MODELS[name]
    model = kind.train(make_treebank(60), **{key: SMALL[key] for key in SMALL if key in kind.options})
    assert kind_of(model) is kind
    vectors = getattr(model, "wv", None)
    assert isinstance(vectors, KeyedVectors) == (kind.output == "dense")
    assert issparse(getattr(vectors, "vectors", None)) == (kind.output == "sparse")
    assert hasattr(model, "paths") == (kind.output == "clusters")
    assert hasattr(model, "cv") == kind.has_context_vectors({})
