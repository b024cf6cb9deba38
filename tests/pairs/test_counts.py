import errno
import re
import tempfile
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import coo_array

from syntactic_w2v import Corpus, Pairs
from syntactic_w2v.pairs import counting, rows
from tests.pairs.views import cells_of


@pytest.fixture
def spilling(monkeypatch, tmp_path):
    """Make small input take many runs and bands. Gives the folder that they spill to."""
    monkeypatch.setattr(rows, "BLOCK_ROWS", 2000)
    monkeypatch.setattr(counting, "_RUN_PAIRS", 4000)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def bits(matrix):
    return [array.tolist() for array in (matrix.indptr, matrix.indices, matrix.data)]


@pytest.mark.parametrize(
    ("context", "weights"),
    [
        ("window(3)", [1, 2 / 3, 1 / 3]),
        ("window(3, harmonic)", [1, 1 / 2, 1 / 3]),
        ("window(3, uniform)", [1] * 3),
    ],
)
def test_windows_are_weighted_by_distance(context, weights):
    one, two, three = weights
    half = {("a", "b"): one + three, ("a", "c"): two, ("b", "c"): 2 * one, ("b", "b"): two}
    expected = {
        pair: half.get(pair, 0) + half.get(pair[::-1], 0) for pair in [*half, *(p[::-1] for p in half)]
    }
    assert cells_of(Pairs.from_corpus([list("abcb")], context, min_count=1)) == pytest.approx(expected)


def test_the_worked_sentence(worked_path):
    cells = cells_of(Pairs.from_corpus(worked_path, "dep2h", min_count=1))
    of_land = {context: count for (word, context), count in cells.items() if word == "land"}
    assert of_land == dict.fromkeys(
        ["wants", "to", "plane", "river", "today", "her", "small", "near", "a"], 1
    )


@pytest.mark.parametrize("n_contexts", [1, 64, 5000])
def test_spilled_counts_are_scipys_sums_with_the_same_bits_for_any_workers(spilling, n_contexts):
    random = np.random.default_rng(0)
    words, contexts = random.zipf(1.5, 30_000) % 300, random.integers(n_contexts, size=30_000)
    weights = random.random(30_000)
    pairs = Pairs.from_arrays(words, contexts, weights)
    matrix = pairs.counts(workers=1)
    row_ids, column_ids = (np.array(side.keys, int) for side in (pairs.words, pairs.contexts))
    expected = coo_array((weights, (words, contexts))).tocsr()[row_ids][:, column_ids].sorted_indices()
    assert bits(matrix)[:2] == bits(expected)[:2]
    np.testing.assert_allclose(matrix.data, expected.data, rtol=1e-12)
    assert bits(pairs.counts(workers=3)) == bits(matrix)
    assert not list(spilling.iterdir())


@pytest.mark.usefixtures("spilling")
def test_memory_follows_the_result_and_not_the_pairs():
    pairs = Pairs.from_arrays(np.arange(200_000) % 50, np.arange(200_000) % 7)
    tracemalloc.start()
    matrix = pairs.counts(workers=1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert matrix.sum() == 200_000
    assert peak < 200_000 * 16 / 4  # A pair takes 16 bytes while it is sorted.


def test_an_executor_gives_the_same_bits(spilling):
    sentences = np.random.default_rng(0).integers(40, size=(300, 12)).astype(str).tolist()
    pairs = Pairs.from_corpus(Corpus.from_tokens(sentences, out=spilling / "corpus"), "window(5, harmonic)")
    with ThreadPoolExecutor(2) as executor:
        assert bits(pairs.counts(executor=executor)) == bits(pairs.counts(workers=1))
        with pytest.raises(ValueError, match="Give workers="):
            Pairs.from_arrays([0], [0]).counts(executor=executor)


def test_a_full_disk_names_the_folder_and_leaves_nothing(spilling, monkeypatch):
    def full(path, *arguments, open=Path.open, **options):
        if path.name.startswith("run-"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return open(path, *arguments, **options)

    pairs = Pairs.from_arrays(np.arange(10_000) % 50, np.arange(10_000) % 7)
    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(OSError, match=f"Cannot write temporary counts to {re.escape(str(spilling))}.*TMPDIR"):
        pairs.counts()
    assert not list(spilling.iterdir())
