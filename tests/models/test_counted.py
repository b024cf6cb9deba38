"""What PPMI, SVD, GloVe and BrownClusters all promise."""

import inspect
import signal
import threading
from functools import partial

import numpy as np
import pytest

from syntactic_w2v import PPMI, SVD, BrownClusters, FormatError, GloVe, Pairs
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.models.catalogue import load_model, model_kind
from syntactic_w2v.storage import load_archive, save_archive
from tests.conftest import ROOT

SMALL = {
    PPMI: {},
    SVD: {"vector_size": 2},
    GloVe: {"vector_size": 2, "epochs": 2},
    BrownClusters: {"n_clusters": 2},
}
MEALS = [("cow", "grass", 9), ("lion", "meat", 8), ("wolf", "meat", 6), ("goat", "grass", 5)]


@pytest.fixture(params=SMALL, ids=lambda kind: kind.__name__)
def train(request):
    return partial(request.param, **SMALL[request.param])


@pytest.fixture(scope="module")
def corpus():
    return make_treebank(200)


def learned(model):
    """Every public attribute but the settings, in a form that == compares."""

    def plain(value):
        if hasattr(value, "index_to_key"):
            return value.index_to_key, value.vectors.tolist(), value.expandos["count"].tolist()
        value = value.toarray() if hasattr(value, "toarray") else value
        return value.tolist() if isinstance(value, np.ndarray) else value

    return {
        name: plain(value) for name, value in vars(model).items() if name[0] != "_" and name != "settings"
    }


def test_a_corpus_with_options_equals_the_pairs_made_with_them(train, corpus):
    options = {"token": "lemma", "context_token": "form", "min_count": 3, "context_min_count": 2}
    options |= {"context": "dep1", "keep_punct": True, "multiword": True}
    direct, made = (
        train(corpus, workers=1, **options),
        train(pairs=Pairs.from_corpus(corpus, **options), workers=3),
    )
    assert learned(direct) == learned(made)
    assert direct.settings == made.settings
    assert options.items() <= direct.settings.items()


def test_it_takes_every_option_of_the_pairs(train):
    options = set(inspect.signature(Pairs.from_corpus).parameters) - {"corpus"}
    assert options <= set(inspect.signature(train.func).parameters)


def test_a_path_and_a_pair_file_serve_too(train, worked_path, tmp_path):
    Pairs.from_corpus(worked_path, "dep2h", min_count=1).to_file(tmp_path / "pairs")
    assert "of 13 words" in repr(train(worked_path, context="window", min_count=1))
    assert "of 13 words" in repr(train(pairs=tmp_path / "pairs"))


@pytest.mark.parametrize(
    ("kind", "with_trees", "without"),
    [
        (PPMI, "dep2h", "window(5, dynamic)"),
        (SVD, "dep2h", "window(5, dynamic)"),
        (GloVe, "dep2h", "window(5, harmonic)"),
        (BrownClusters, "rightwindow(1, uniform)", "rightwindow(1, uniform)"),
    ],
)
def test_the_default_context(kind, with_trees, without, corpus):
    sentences = iter([["one", "two", "three"], ["four", "five"]] * 5)
    assert kind(corpus, **SMALL[kind]).settings["context"] == with_trees
    assert kind(sentences, **SMALL[kind]).settings["context"] == without


def test_an_option_that_cannot_apply_is_an_error(train, corpus):
    with pytest.raises(ValueError, match="window=3 has no effect"):
        train(corpus, context="dep1", window=3)
    with pytest.raises(ValueError, match="window=3 has no effect"):
        train(corpus, window=3)
    with pytest.raises(ValueError, match="window=3 cannot apply"):
        train(pairs=MEALS, window=3)
    with pytest.raises(ValueError, match="not both"):
        train(corpus, pairs=MEALS)
    with pytest.raises(ValueError, match="Give a corpus"):
        train()


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (PPMI, "shift", 0),
        (PPMI, "smoothing", float("nan")),
        (SVD, "vector_size", 0),
        (SVD, "eigenvalue_weight", 2),
        (SVD, "vector_size", 10**11),
        (GloVe, "vector_size", 10**11),
        (GloVe, "alpha", 0),
        (GloVe, "x_max", -1),
        (GloVe, "blocks", 1000),
        (GloVe, "epochs", 0),
        (BrownClusters, "n_clusters", 1),
        (BrownClusters, "n_clusters", 10**6),
        (BrownClusters, "tie_contexts", "no"),
    ],
)
def test_a_bad_option_is_refused_before_the_corpus_is_read(kind, name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        kind("no such file", **{name: value})


def test_progress_shows_only_when_asked_or_watched(train, corpus, capsys):
    train(corpus)
    assert capsys.readouterr().err == ""
    train(corpus, progress=True)
    assert {PPMI: "Counting", BrownClusters: "Clustering"}.get(train.func, train.func.__name__) in (
        capsys.readouterr().err
    )


@pytest.mark.parametrize("mmap", [None, "r"])
def test_it_loads_as_it_was_saved(train, corpus, tmp_path, mmap):
    model = train(corpus, context="dep1")
    model.save(tmp_path / "model")
    loaded = train.func.load(tmp_path / "model", mmap=mmap)
    assert (learned(loaded), loaded.settings) == (learned(model), model.settings)
    loaded.save(tmp_path / "model")
    assert learned(train.func.load(tmp_path / "model")) == learned(model)


def test_version_1_still_opens():
    saved = ROOT / "tests" / "saved"  # Each was trained on MEALS.
    assert PPMI.load(saved / "ppmi-1.model").top_contexts("cow") == [("grass", pytest.approx(np.log(2)))]
    assert SVD.load(saved / "svd-1.model").wv.most_similar("cow")[0] == ("goat", pytest.approx(1))
    assert BrownClusters.load(saved / "brown-1.model").clusters() == {
        "0": ["cow", "goat"],
        "1": ["lion", "wolf"],
    }
    glove = GloVe.load(saved / "glove-1.model")
    fitted = glove.wv["cow"] @ glove.cv["grass"] + glove.word_biases[0] + glove.context_biases[0]
    assert np.exp(fitted) == pytest.approx(9, rel=0.01)


def test_a_damaged_or_foreign_file_is_a_format_error(train, tmp_path):
    path, kind = tmp_path / "model", train.func
    train(pairs=MEALS).save(path)
    with pytest.raises(FormatError, match=f"it holds a syntactic-w2v {kind._FORMAT.name}"):
        (SVD if kind is PPMI else PPMI).load(path)
    content, arrays = load_archive(path, kind._FORMAT)
    save_archive(path, kind._FORMAT, content | {"words": ["cow"]}, arrays)
    with pytest.raises(FormatError, match="damaged"):
        kind.load(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(FormatError, match="truncated"):
        kind.load(path)


@pytest.mark.parametrize(
    ("kind", "options", "module"),
    [
        (SVD, {"vector_size": 300}, "svd.solver"),
        (GloVe, {"epochs": 10**6, "blocks": 4}, "glove.model"),
        (BrownClusters, {"n_clusters": 2000}, "brown.clusters"),
    ],
)
def test_ctrl_c_ends_long_training_and_its_threads(kind, options, module, monkeypatch, ctrl_c):
    from syntactic_w2v.progress import progress_bar

    def interrupt_soon(*arguments):
        timer.start()
        return progress_bar(*arguments)

    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    monkeypatch.setattr(f"syntactic_w2v.models.{module}.progress_bar", interrupt_soon)
    pairs = Pairs.from_arrays(*np.random.default_rng(0).integers(0, 6000, (2, 300_000)))
    with pytest.raises(KeyboardInterrupt):
        kind(pairs=pairs, workers=2, **options)
    for thread in [each for each in threading.enumerate() if each.name.startswith("syntactic-w2v")]:
        thread.join(1)  # A pool does not wait for a thread that it was just starting when the signal came.
        assert not thread.is_alive()


@pytest.mark.parametrize("kind", SMALL, ids=lambda kind: kind.__name__)
def test_it_trains_by_name_and_opens_without_its_class(kind, corpus, tmp_path):
    named = model_kind(kind.__name__.removesuffix("Clusters"))
    model = named.train(Pairs.from_corpus(corpus, "dep1"), **SMALL[kind])
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert type(loaded) is kind
    assert learned(loaded) == learned(kind(corpus, context="dep1", **SMALL[kind]))
    with pytest.raises(ValueError, match=f"Unknown {named.name} option 'negative'"):
        named.train(corpus, negative=5)
