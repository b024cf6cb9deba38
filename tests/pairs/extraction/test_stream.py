import gc
import math
import tempfile
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from syntactic_w2v import Pairs, register_context
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.pairs.source import Sampling
from syntactic_w2v.pairs.vocabulary import Vocabulary
from tests.contexts.reference import CONTEXTS, Tree
from tests.contexts.treebanks import treebank
from tests.pairs.extraction.drawing import epoch_of, spelled, stream_of

SENTENCES = [
    "the DET 2 det, dog NOUN 3 nsubj, saw VERB 0 root, the DET 5 det, cat NOUN 3 obj, . PUNCT 3 punct",
    "the DET 2 det, cat NOUN 3 nsubj, sat VERB 0 root, on ADP 6 case, the DET 6 det, mat NOUN 3 obl",
    "the DET 2 det, cat NOUN 0 root",
]
COPIES, EPOCHS, SAMPLE = 500, 30, 0.02


@pytest.fixture(scope="module")
def repeated(tmp_path_factory):
    return treebank(tmp_path_factory.mktemp("repeated"), *SENTENCES * COPIES)


def survival(counts):
    """word2vec's chance to keep each key."""
    ratios = {key: SAMPLE * counts.total() / count for key, count in counts.items()}
    return {key: min(1, math.sqrt(ratio) + ratio) for key, ratio in ratios.items()}


def fates(form, words, contexts, tokens):
    """One draw serves both sides. Its outcomes: the chance, and whether a word, a context and a place are left."""
    word, context = (side.get(form, tokens.get(form, 0)) for side in (words, contexts))
    ranges = pairwise(sorted({0, word, context, 1}))
    return [(high - low, high <= word, high <= context, high <= max(word, context)) for low, high in ranges]


def expectation(sentences, context):
    """Each pair's expected count in one pass, summed over every way to subsample each sentence."""
    tokens = Counter(word.form for each in sentences for word in each if word.upos != "PUNCT")
    arcs = [
        (each[i].form, each[j].form, label) for each in sentences for i, j, label in Tree(each).arcs(context)
    ]
    # Each side's shares are of its own vocabulary, which has only the keys with a pair.
    words = survival(Counter({word: tokens[word] for word, _, _ in arcs}))
    plain = survival(Counter({form: tokens[form] for _, form, label in arcs if not label}))
    labelled = survival(Counter(f"{label}_{form}" for _, form, label in arcs if label))
    expected = Counter()
    for sentence in sentences:
        forms = [word.form for word in sentence]
        for outcome in product(*(fates(form, words, plain, survival(tokens)) for form in forms)):
            chances, as_word, as_context, kept = zip(*outcome, strict=True)
            for (i, j, label), weight in Tree(sentence, kept=kept).arcs(context).items():
                key = f"{label}_{forms[j]}" if label else forms[j]
                survives = as_word[i] * (labelled[key] if label else as_context[j])
                expected[forms[i], key] += math.prod(chances) * weight * survives
    return +expected


@pytest.mark.parametrize(
    "spelling",
    [
        "window",
        "leftwindow(3)",
        "window(11, harmonic)",
        "window(2, uniform)",
        "dep2h",
        "sib1",
        "deps",
        "window + dep2h",
        "0.5 * window(3) + 0.25 * dep2 + 2.5 * head",
        "sib1 + 2 * deps + (head + dep1).labelled()",
    ],
)
def test_frequencies_are_the_weights_times_the_subsampling(repeated, spelling):
    pairs = Pairs.from_corpus(repeated, spelling)
    stream = stream_of(pairs, SAMPLE, slice_size=1_500)
    epochs = [epoch_of(stream, epoch) for epoch in range(EPOCHS)]
    drawn = spelled(np.hstack(epochs), pairs.words, pairs.contexts)
    expected = expectation(repeated[:3], CONTEXTS[spelling])
    assert drawn.keys() == expected.keys()
    for pair, mean in expected.items():
        # Repeats of one arc come together, which at most triples a Poisson count's variance.
        assert abs(drawn[pair] - mean * COPIES * EPOCHS) < 4 * math.sqrt(3 * mean * COPIES * EPOCHS), pair
    sizes = [epoch.shape[1] for epoch in epochs]
    assert abs(np.mean(sizes) - expected.total() * COPIES) < 4 * np.std(sizes) / math.sqrt(EPOCHS)


@pytest.mark.parametrize("spelling", ["dep2h", "deps", "roles", "window(3, uniform)", "allsib + srl1"])
def test_without_subsampling_an_epoch_is_every_pair_once(corpus, small_batches, spelling):
    pairs = Pairs.from_corpus(corpus, spelling, min_count=2)
    for slice_size in (1, 130, 10**6):
        drawn = epoch_of(stream_of(pairs, slice_size=slice_size))
        assert spelled(drawn, pairs.words, pairs.contexts) == Counter(pairs)


def test_repeats_are_spread_over_the_epoch(repeated):
    pairs = Pairs.from_corpus(repeated, "3 * head")
    stream = stream_of(pairs, slice_size=len(pairs))
    assert stream.n_slices == 3
    for part in range(3):
        assert spelled(np.array(stream.pairs(0, part)), pairs.words, pairs.contexts) == Counter(pairs)


@pytest.mark.parametrize("spelling", ["window", "dep2h", "deps"])
def test_slices_have_about_the_size_asked_for(repeated, spelling):
    stream = stream_of(Pairs.from_corpus(repeated, spelling), SAMPLE, slice_size=400)
    sizes = [len(stream.pairs(0, part)[0]) for part in range(stream.n_slices)]
    assert 270 < min(sizes) <= max(sizes) < 530
    with pytest.raises(IndexError, match="no slice"):
        stream.pairs(0, stream.n_slices)


def test_a_slice_depends_on_the_seed_and_the_epoch_alone(corpus):
    pairs = Pairs.from_corpus(corpus, "window + deps")
    first, again, other = (stream_of(pairs, SAMPLE, seed, 100) for seed in (2**64 - 1, 2**64 - 1, 0))
    backwards = [again.pairs(3, part) for part in reversed(range(again.n_slices))]
    assert np.array_equal(epoch_of(first, 3), np.hstack(backwards[::-1]))
    assert not np.array_equal(epoch_of(first, 3), epoch_of(first, 4))
    assert not np.array_equal(epoch_of(first, 3), epoch_of(other, 3))


@pytest.mark.parametrize("spelling", ["window", "window(12)", "leftwindow(300, harmonic)", "rightwindow(2)"])
@pytest.mark.parametrize("options", [{}, {"context_min_count": 12}, {"context_token": "upos"}])
def test_the_short_way_for_a_lone_window_draws_what_its_arcs_would(corpus, spelling, options):
    short, long = (
        stream_of(Pairs.from_corpus(corpus, context, min_count=2, **options), SAMPLE)
        for context in (spelling, f"{spelling}.without(upos=NONE)")
    )
    assert np.array_equal(short.pairs(1, 0), long.pairs(1, 0))
    assert list(map(list, short.bags(1, 0))) == list(map(list, long.bags(1, 0)))


@pytest.mark.parametrize("spelling", ["window", "dep2h", "positional", "2.5 * sib1 + deps + roles"])
def test_bags_hold_the_same_pairs(corpus, small_batches, spelling):
    stream = stream_of(Pairs.from_corpus(corpus, spelling, min_count=2), SAMPLE, slice_size=150)
    for part in range(stream.n_slices):
        words, offsets, contexts = stream.bags(0, part)
        assert all(
            array.dtype == np.int32 and array.flags.c_contiguous for array in (words, offsets, contexts)
        )
        assert (np.diff(offsets) > 0).all()
        in_bags = zip(words, np.repeat(contexts, np.diff(offsets)), strict=True)
        assert sorted(in_bags) == sorted(zip(*stream.pairs(0, part), strict=True))


def bags_of(pairs):
    words, offsets, contexts = stream_of(pairs).bags(0, 0)
    members = (" ".join(sorted(pairs.words.keys[word] for word in words[a:b])) for a, b in pairwise(offsets))
    return sorted(zip(map(pairs.contexts.keys.__getitem__, contexts), members, strict=True))


def test_a_bag_is_the_words_that_share_a_position_and_a_label(tmp_path):
    noun = treebank(tmp_path, "x ADJ 4 amod, the DET 4 det, y ADJ 4 amod, n NOUN 0 root, n NOUN 4 conj")
    assert bags_of(Pairs.from_corpus(noun, "head + sib1", min_count=1)) == sorted(
        [("x", "the"), ("the", "x y"), ("y", "n the"), ("n", "n the x y"), ("n", "y")]
    )
    labelled = Pairs.from_corpus(noun, "head.labelled()", min_count=1)
    assert bags_of(labelled) == [("amodI_n", "x y"), ("conjI_n", "n"), ("detI_n", "the")]
    wide = treebank(tmp_path, "top X 0 root, " + ", ".join(f"w X 1 r{n % 2}" for n in range(40)))
    twenty = " ".join("w" * 20)
    assert bags_of(Pairs.from_corpus(wide, "head.labelled()", min_count=1)) == [
        ("r0I_top", twenty),
        ("r1I_top", twenty),
    ]


def vocabulary(*keys):
    return Vocabulary(list(keys), np.full(len(keys), 9), np.ones(len(keys)), np.ones(len(keys), bool))


@pytest.mark.parametrize(
    ("spelling", "contexts", "expected"),
    [
        ("head", ["new", "saw", "cat"], {("cat", "saw"): 1, ("the", "cat"): 3}),
        ("deps", ["objI_saw", "x_y", "det_the"], {("cat", "objI_saw"): 1, ("cat", "det_the"): 3}),
        ("leftwindow(1)", ["the", "cat"], {("cat", "the"): 3, ("the", "the"): 1, ("the", "cat"): 1}),
    ],
)
def test_a_models_own_vocabularies_give_the_ids_and_drop_the_rest(repeated, spelling, contexts, expected):
    sampling = Sampling(vocabulary("unseen", "cat", "the"), vocabulary(*contexts), 0, 1, 10**6)
    drawn = epoch_of(Pairs.from_corpus(repeated, spelling).source.stream(sampling))
    assert spelled(drawn, sampling.words, sampling.contexts) == {
        pair: n * COPIES for pair, n in expected.items()
    }


def test_a_function_of_one_sentence_runs_once_and_leaves_no_files(
    corpus, small_batches, tmp_path, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    calls = []

    @register_context("slow_head", per_sentence=True)
    def slow_head(sentence):
        calls.append(1)
        return [(i, word.head - 1, word.relation + "I") for i, word in enumerate(sentence) if word.head]

    pairs = Pairs.from_corpus(corpus, slow_head, min_count=2)
    expected = Counter(Pairs.from_corpus(corpus, "head.labelled()", min_count=2))
    assert spelled(epoch_of(stream_of(pairs, slice_size=50)), pairs.words, pairs.contexts) == expected
    assert len(calls) == len(corpus)
    assert list(tmp_path.iterdir())
    del pairs
    gc.collect()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("context", ["deps", "srl1", "2.5*deps + 0.5*head", "window(2) + deps"])
def test_spooled_pairs_are_drawn_as_often_as_those_found_anew(context):
    pairs = Pairs.from_corpus(make_treebank(300), context, min_count=2)
    totals = []
    for bags in True, False:
        stream = pairs.source.stream(Sampling(pairs.words, pairs.contexts, 0.003, 1, 2000, bags))
        drawn = [stream.pairs(epoch, number) for epoch in range(200) for number in range(stream.n_slices)]
        totals.append(
            np.concatenate([np.bincount(np.concatenate(side)) for side in zip(*drawn, strict=True)])
        )
    assert totals[1].sum() == pytest.approx(totals[0].sum(), rel=0.01)
    assert (abs(totals[0] - totals[1]) < 8 * np.sqrt(sum(totals) + 1)).all()
