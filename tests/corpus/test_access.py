from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from syntactic_w2v.corpus import Corpus

from .samples import RICH, forms, random_treebank

TEXT = random_treebank(80)


@pytest.fixture
def sharded(read, small_sizes):
    return read(TEXT)


def labelled(span, name):
    return [
        (word, head, span.strings(name)[label])
        for word, head, label in zip(*getattr(span, name), strict=True)
    ]


def test_a_span_gives_positions_within_itself(read):
    span = read(RICH * 2).span(2, 5)
    assert span.offsets.tolist() == [0, 3, 7, 10]
    assert span.head.tolist() == [-1, 0, 0, 4, -1, 6, 4, 9, 9, -1]
    assert labelled(span, "roles") == [(3, 4, "ARG0"), (3, 6, "ARG0"), (5, 6, "ARG1"), (6, 4, "ARG1")]
    assert labelled(span, "enhanced") == [
        (3, 4, "nsubj"), (3, 6, "nsubj:xsubj"), (5, 6, "obj"), (6, 4, "xcomp"), (7, 9, "case"), (8, 9, "det"),
    ]  # fmt: skip
    assert [values.tolist() for values in span.multiword] == [[7], [8], [span.strings("form").index("Au")]]
    assert {word: span.strings("frame")[frame] for word, frame in zip(*span.frames, strict=True)} == {
        4: "want.01",
        6: "see.01",
    }
    assert np.flatnonzero(span.has_roles).tolist() == [3, 4, 5, 6]


def contents(span):
    arrays = [span.ids("form"), span.ids("xpos"), span.head, *span.enhanced, *span.roles, *span.multiword]
    assert all(values.dtype == np.int32 and values.flags.c_contiguous for values in arrays)
    return [values.tolist() for values in [span.offsets, *arrays]]


def test_shards_do_not_show_in_spans_or_bounds(read, request):
    whole = read(TEXT)
    sharded = request.getfixturevalue("sharded")
    ranges = [
        (start, min(start + size, len(whole))) for start in range(len(whole) + 1) for size in (0, 1, 40)
    ]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda ends: contents(sharded.span(*ends)), ranges))
    assert found == [contents(whole.span(*ends)) for ends in ranges]
    for size in (1, 7, 100, 250, 2**70):
        assert sharded.bounds(size).tolist() == whole.bounds(size).tolist()


def test_bounds_start_a_run_at_or_after_each_multiple():
    corpus = Corpus.from_tokens([["w"] * n for n in (3, 3, 3, 20, 1, 2)])
    assert corpus.bounds(5).tolist() == [0, 2, 4, 5, 6]
    assert corpus.bounds(1000).tolist() == [0, 6]


def test_indexing_agrees_with_iteration(sharded):
    sentences = list(sharded)
    assert [sharded[n] for n in np.arange(len(sharded))] == sentences
    assert sharded[-1] == sentences[-1] != sentences[0]
    for part in (slice(5, 60), slice(None, None, -7), slice(9, 3), slice(-2, 10**9)):
        assert sharded[part] == sentences[part]
    assert [sentence.span.n_words for sentence in sentences] == list(map(len, sentences))


def test_indices_out_of_range(sharded):
    with pytest.raises(IndexError, match=f"no sentence {len(sharded)}"):
        sharded[len(sharded)]
    with pytest.raises(IndexError):
        sharded[-len(sharded) - 1]
    with pytest.raises(ValueError, match="stop must be from 3"):
        sharded.span(3, 2)
    with pytest.raises(ValueError, match="Did you mean 'lemma'"):
        sharded.strings("lemmas")
    with pytest.raises(ValueError, match=f"n must be from 1 to {len(sharded)}"):
        sharded.sample(len(sharded) + 1)


def test_a_sample_is_the_corpus_of_its_sentences(sharded, read, written):
    lines = [line for line in TEXT.splitlines(keepends=True) if not line.startswith("# newdoc")]
    assert written(sharded.sample(len(sharded))) == "".join(lines)
    sample = sharded.sample(50, seed=1)
    remaining = iter("".join(lines).split("\n\n"))
    assert all(sentence in remaining for sentence in written(sample).split("\n\n"))
    assert len(sample) == 50
    assert sample.fingerprint == read(written(sample)).fingerprint == sharded.sample(50, seed=1).fingerprint
    assert sharded.sample(50).fingerprint == sharded.sample(50).fingerprint
    assert sample.fingerprint != sharded.sample(50, seed=2).fingerprint


@pytest.mark.usefixtures("small_sizes")
def test_a_sample_is_even_and_without_repeats():
    corpus = Corpus.from_tokens([[str(n)] * (1 if n < 200 else 5) for n in range(400)])
    numbers = [int(tokens[0]) for tokens in forms(corpus.sample(200, seed=0))]
    assert all(a < b for a, b in pairwise(numbers))
    assert all(35 < count < 65 for count in Counter(number // 100 for number in numbers).values())
