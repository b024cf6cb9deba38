"""The kernels against the reference, in every variant, and the checks before them."""

from copy import deepcopy
from itertools import pairwise

import numpy as np
import pytest

from syntactic_w2v.corpus.fast._network import LARGEST_OUTPUT, WIDTH, run
from syntactic_w2v.corpus.fast.learning import Supervision
from syntactic_w2v.corpus.fast.network import PLACES, Network
from syntactic_w2v.native.simd import SUPPORTED
from tests.corpus.fast import reference

every_variant = pytest.mark.parametrize("variant", range(len(SUPPORTED)), ids=SUPPORTED)
OFFSETS = np.cumsum([0, 1, 0, 2, 30, 7, 3, 12, 1])


def random_network(n_places, dtype=np.int16):
    rng = np.random.default_rng(0)
    reads = [(place, column) for place in range(n_places) for column in {place % 6, (place + 3) % 6, 0}]
    features = np.array([(*read, 12 * i, 12) for i, read in enumerate(reads)], np.int32)
    rows, outputs = rng.uniform(-1, 0.85, (12 * len(reads), WIDTH)), rng.uniform(-1, 1, (9, WIDTH))
    scales = (32767 // len(reads), LARGEST_OUTPUT) if dtype == np.int16 else (0.2, 0.2)
    choices = np.int32([0, 5, 6, 8]), np.int32([4, 5, 6, 7, 8, 5, 8, 6])
    return Network(
        {}, features, *choices, (rows * scales[0]).astype(dtype), (outputs * scales[1]).astype(dtype)
    )


def random_items():
    rng = np.random.default_rng(1)
    items = rng.integers(-2, 16, (OFFSETS[-1], 6), np.int32)  # Some ids are out of range, and so unknown.
    items[:, 1:3] = rng.integers(0, 3, (len(items), 2))
    return items


@every_variant
def test_labels_are_exactly_the_references(variant):
    network, items, expected = random_network(9), random_items(), random_items()
    run(network, variant, items, OFFSETS[:-1], OFFSETS[1:])
    for start, stop in pairwise(OFFSETS):
        reference.label(network, expected[start:stop])
    assert len(set(items[:, 0])) > 2
    assert items.tolist() == expected.tolist()


@every_variant
@pytest.mark.parametrize("favoured", range(4))
def test_trees_are_exactly_the_references(variant, favoured):
    network, items, expected = random_network(len(PLACES)), random_items(), random_items()
    network.outputs[favoured] = np.minimum(network.outputs[favoured] + 150, LARGEST_OUTPUT)
    heads = np.empty(len(items), np.int32)
    run(network, variant, items, OFFSETS[:-1], OFFSETS[1:], heads)
    assert heads.tolist() == [
        h for a, b in pairwise(OFFSETS) for h in reference.parse(network, expected[a:b])
    ]
    assert items.tolist() == expected.tolist()


@every_variant
def test_learning_takes_the_references_steps(variant):
    network, items = random_network(9, np.float32), random_items()
    labels = np.random.default_rng(2).integers(3, 9, len(items), np.int32)
    supervision = Supervision(
        labels, None, np.ones(len(network.rows), np.float32), 0, rate=0.1, output_rate=0.02
    )
    before, expected, expected_supervision = network.rows.copy(), deepcopy(network), deepcopy(supervision)
    run(network, variant, items, OFFSETS[:1], OFFSETS[-1:], None, supervision)
    reference.label(expected, random_items(), expected_supervision)
    assert abs(network.rows - before).max() > 0.01
    np.testing.assert_allclose(network.rows, expected.rows, atol=1e-4)
    np.testing.assert_allclose(network.outputs, expected.outputs, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "index", "value", "message"),
    [
        ("features", (0, 0), 9, "no such place"),
        ("features", (0, 1), 6, "no such column"),
        ("features", (0, 2), -1, "lacks rows"),
        ("features", (-1, 3), 13, "lacks rows"),
        ("features", (0, 3), 1, "lacks rows"),
        ("choice_starts", 1, 0, "has no choices"),
        ("choice_starts", -1, 9, "has no choices"),
        ("choices", 0, 9, "no class"),
        ("outputs", (0, 0), LARGEST_OUTPUT + 1, "too large"),
    ],
)
def test_no_index_of_a_network_is_trusted(name, index, value, message):
    network = random_network(9)
    getattr(network, name)[index] = value
    with pytest.raises(ValueError, match=message):
        run(network, 0, random_items(), OFFSETS[:-1], OFFSETS[1:])


def test_no_index_of_a_job_is_trusted():
    network, items = random_network(9, np.float32), random_items()
    heads, squares = np.zeros(len(items), np.int32), np.ones(len(network.rows), np.float32)
    with pytest.raises(ValueError, match="a head is outside"):
        run(network, 0, items, OFFSETS[:-1], OFFSETS[1:], heads, Supervision(heads, heads + 2, squares, 0))
    with pytest.raises(ValueError, match="outside the items"):
        run(random_network(9), 0, items, OFFSETS[:-1], OFFSETS[1:] + 1)
    items[5, 1] = 3
    with pytest.raises(ValueError, match="no list of choices"):
        run(random_network(9), 0, items, OFFSETS[:-1], OFFSETS[1:])
