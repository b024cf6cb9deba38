from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from syntactic_w2v.pairs.extraction.labelled import LabelledCounts, LabelledTally


def counts_of(contexts):
    """What a task reports of these (label, type) contexts. Each task numbers the labels in its own way."""
    counts = Counter(contexts)
    labels = list(dict.fromkeys(label for label, _ in counts))
    codes = [labels.index(label) << 32 | number for label, number in counts]
    return LabelledCounts(labels, np.array(codes, np.int64), np.array(list(counts.values()), float))


@pytest.mark.parametrize("least", [0, 4])
@pytest.mark.parametrize("seed", range(3))
def test_a_tally_gives_first_occurrences_in_whatever_order_the_tasks_end(seed, least):
    random = np.random.default_rng(seed)
    tasks = [
        list(
            zip(
                random.choice(list("abcde"), size).tolist(),
                random.integers(40, size=size).tolist(),
                strict=True,
            )
        )
        for size in (0, 1, 300, 20, 300, 100)
    ]
    tally = LabelledTally()
    with ThreadPoolExecutor(3) as pool:
        list(
            pool.map(
                lambda task: tally.add(counts_of(tasks[task]), 10**9 * task), random.permutation(6).tolist()
            )
        )
    every = [context for task in tasks for context in task]
    expected = counts_of([context for context in every if every.count(context) >= least])
    found = tally.at_least(least)
    assert found.labels == expected.labels
    assert found.codes.tolist() == expected.codes.tolist()
    assert found.counts.tolist() == expected.counts.tolist()
