from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy.spatial.distance import pdist

from syntactic_w2v import PPMI, plot_neighbours

SVG = "{http://www.w3.org/2000/svg}"


def keyed(words, rows):
    vectors = KeyedVectors(len(rows[0]))
    vectors.add_vectors(words, rows)
    return vectors


def test_vectors_that_lie_in_a_plane_keep_their_distances():
    angles = np.array([0, 0.1, 0.3, 0.7, 3])
    circle = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    plot = plot_neighbours(keyed(list("abcde"), circle * [[1], [5], [2], [1], [1]]), "a", topn=3)
    frame = plot.to_pandas()
    assert frame["word"].tolist() == list("abcd")
    assert frame["similarity"].tolist() == pytest.approx(np.cos(angles[:4]))
    assert pdist(frame[["x", "y"]]) == pytest.approx(pdist(circle[:4]), abs=1e-4)


def test_labels_stay_text_inside_the_picture_and_never_overlap():
    words = ["<script>", "a&b", "$x^$", "日本語", *(f"word{n}" for n in range(40))]
    picture = ElementTree.fromstring(
        plot_neighbours(keyed(words, np.ones((44, 3))), words[:2], topn=43).to_svg()
    )
    assert {text.text for text in picture.iter(f"{SVG}text")} == set(words)
    boxes = [
        np.array(
            [[float(box.get(name)) for name in pair] for pair in (("x", "y"), ("width", "height"))]
        ).cumsum(0)
        for box in picture.iterfind(f"{SVG}g/{SVG}rect")
    ]
    assert all(
        (one[1] <= other[0]).any() or (other[1] <= one[0]).any() for one, other in combinations(boxes, 2)
    )
    assert np.min(boxes) >= 0
    assert (np.max(boxes, axis=(0, 1)) <= np.array(picture.get("viewBox").split()[2:], float)).all()


def test_a_sparse_model_serves_and_a_missing_word_is_named():
    model = PPMI(pairs=[("cat", "purr", 5), ("cat", "eat"), ("lion", "purr", 2), ("dog", "eat", 4)])
    plot = plot_neighbours(model, "cat", topn=1)
    assert plot.words == ["cat", "lion"]
    assert plot.similarities[0, 1] == pytest.approx(model.similarity("cat", "lion"))
    assert "cat" in plot_neighbours(model, "cat", topn=0).to_svg()
    with pytest.raises(KeyError, match="Did you mean 'cat'"):
        plot_neighbours(model, "Cat")
