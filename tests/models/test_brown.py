import gzip
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from syntactic_w2v import BrownClusters, Pairs
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.models.brown._merges import greedy_merges

SENTENCES = [
    [determiner, noun, verb]
    for determiner in ("the", "the", "a")
    for noun in ("cat", "dog")
    for verb in ("runs", "sleeps", "eats")
]


def information(clusters, tied, fixed):
    """The terms of the mutual information among `clusters`, from the definition, in bits."""
    total = tied.sum() + fixed.sum()
    found = 0.0
    for rows in clusters:
        row_total = tied[rows].sum() + fixed[rows].sum()
        cells = [(tied[np.ix_(rows, columns)].sum(), tied[:, columns].sum()) for columns in clusters]
        cells += zip(fixed[rows].sum(axis=0), fixed.sum(axis=0), strict=True)
        found += sum(
            n / total * np.log2(n * total / (row_total * column_total)) for n, column_total in cells if n
        )
    return found


def merged(clusters, first, second):
    rest = {lowest: words for lowest, words in clusters.items() if lowest != second}
    return rest | {first: clusters[first] + clusters[second]}


def groups(model):
    return {frozenset(words) for words in model.clusters().values()}


@given(
    n_words=st.integers(2, 11),
    n_clusters=st.integers(1, 6),
    n_fixed=st.sampled_from([0, 0, 5]),
    density=st.sampled_from([0.2, 0.5, 1.0]),
    scale=st.sampled_from([1, 0.37, 5000]),
    seed=st.integers(0, 1000),
)
def test_each_merge_is_the_best_by_brute_force(n_words, n_clusters, n_fixed, density, scale, seed):
    random = np.random.default_rng(seed)
    shape = n_words, n_words + n_fixed
    counts = random.integers(1, 20, shape) * (random.random(shape) < density) * float(scale)
    counts[0, -1] += 1
    tied, fixed = np.hsplit(counts, [n_words])
    merges = greedy_merges(csr_array(tied), csr_array(fixed), n_clusters, print)

    clusters = {word: [word] for word in range(min(n_clusters, n_words))}
    for step, (first, second) in enumerate(merges.tolist()):
        if n_clusters + step < n_words:
            clusters[n_clusters + step] = [n_clusters + step]
        kept = {
            two: information(merged(clusters, *two).values(), tied, fixed)
            for two in combinations(sorted(clusters), 2)
        }
        assert kept[first, second] == pytest.approx(max(kept.values()), abs=1e-10)
        clusters = merged(clusters, first, second)
    assert sorted(clusters[0]) == list(range(n_words))


def test_parts_of_speech_emerge_from_bigrams():
    model = BrownClusters([[*first, *second] for first in SENTENCES for second in SENTENCES], n_clusters=3)
    assert groups(model) == set(map(frozenset, [("the", "a"), ("cat", "dog"), ("runs", "sleeps", "eats")]))
    # Of five bigrams, two start with a determiner, two with a noun and one with a verb, which settles the next class.
    assert model.mutual_information == pytest.approx(0.8 * np.log2(5 / 2) + 0.2 * np.log2(5))


def test_a_word_that_only_ends_sentences_is_clustered_too():
    model = BrownClusters(SENTENCES, n_clusters=3)
    assert model.counts == {"the": 12, "cat": 9, "dog": 9, "a": 6, "runs": 6, "sleeps": 6, "eats": 6}
    assert list(model.paths)[:3] == ["the", "cat", "dog"]
    assert model.dropped_words == []


def test_the_reported_information_is_that_of_the_clusters():
    random = np.random.default_rng(0)
    sentences = [[f"w{word}" for word in row] for row in random.zipf(1.5, (200, 8)) % 25]
    model = BrownClusters(sentences, n_clusters=6, min_count=1)
    number = {word: at for at, word in enumerate(model.paths)}
    bigrams = np.zeros((len(number), len(number)))
    for sentence in sentences:
        for first, second in pairwise(sentence):
            bigrams[number[first], number[second]] += 1
    clusters = [[number[word] for word in words] for words in model.clusters().values()]
    assert model.mutual_information == pytest.approx(information(clusters, bigrams, bigrams[:, :0]))


def test_contexts_that_are_not_words_stay_apart():
    eats = [("cow", "grass", 9), ("goat", "grass", 5), ("lion", "meat", 8), ("wolf", "meat", 6)]
    model = BrownClusters(pairs=eats, n_clusters=2)
    assert model.clusters() == {"0": ["cow", "goat"], "1": ["lion", "wolf"]}
    assert model.mutual_information == pytest.approx(1)


def test_two_sides_that_are_only_spelled_alike_can_be_untied():
    users, items = [0, 0, 1, 1, 2, 2, 3, 3], [0, 2, 0, 2, 1, 3, 1, 3]
    pairs = Pairs.from_arrays(users, items)
    untied = BrownClusters(pairs=pairs, n_clusters=2, tie_contexts=False)
    assert groups(untied) == {frozenset("01"), frozenset("23")}
    assert untied.mutual_information == pytest.approx(1)
    assert BrownClusters(pairs=pairs, n_clusters=2).mutual_information < 0.5


@pytest.mark.parametrize("options", [{"context": "deps"}, {"context": "head", "context_token": "lemma"}])
def test_labelled_contexts_and_other_tokens_are_not_tied(options):
    corpus = make_treebank(300)
    model = BrownClusters(corpus, n_clusters=8, **options)
    assert model.paths == BrownClusters(corpus, n_clusters=8, tie_contexts=False, **options).paths


def test_paths_form_a_full_binary_tree_that_prefixes_cut():
    model = BrownClusters(make_treebank(300), n_clusters=20)
    leaves = list(model.clusters())
    assert len(leaves) == model.n_clusters == 20
    assert sum(2.0 ** -len(leaf) for leaf in leaves) == 1
    assert not any(second.startswith(first) for first, second in pairwise(leaves))
    assert set(model.prefixes(1).values()) == set(model.clusters(1)) == {"0", "1"}
    assert model.prefixes(100) == model.paths


def test_few_words_are_each_a_cluster():
    assert BrownClusters(SENTENCES).n_clusters == 7
    assert BrownClusters([["la"] * 9]).paths == {"la": "0"}


@pytest.mark.parametrize(("name", "read"), [("paths", bytes), ("paths.gz", gzip.decompress)])
def test_the_paths_file_has_bits_word_and_count(tmp_path, name, read):
    pairs = [("Hà Nội", "city", 9), ("lion", "meat", 8), ("Huế", "city", 5)]
    BrownClusters(pairs=pairs, n_clusters=2).save_paths(tmp_path / name)
    assert read((tmp_path / name).read_bytes()).decode() == "0\tHà Nội\t9\n0\tHuế\t5\n1\tlion\t8\n"


def test_a_word_with_a_tab_does_not_spoil_the_paths_file(tmp_path):
    (tmp_path / "paths").write_text("old")
    with pytest.raises(ValueError, match="tab or line break"):
        BrownClusters([["a\tb", "c"]], min_count=1).save_paths(tmp_path / "paths")
    assert (tmp_path / "paths").read_text() == "old"


def test_the_kernel_checks_its_indices():
    wild = csr_array(np.ones((3, 3)))
    wild.indices[-1] = 3
    with pytest.raises(ValueError, match="must be < 3"):
        greedy_merges(wild, csr_array((3, 0)), 2, print)
    with pytest.raises(ValueError, match="Cannot make"):
        greedy_merges(csr_array(np.ones((3, 3))), csr_array((2, 0)), 2, print)
