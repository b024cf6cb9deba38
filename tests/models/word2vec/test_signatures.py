"""Walks gensim's Word2Vec: each public argument of each public method must have an effect here, or be refused."""

import copy
import inspect
import io
import logging
import re
import threading
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from gensim.utils import RULE_DEFAULT, RULE_DISCARD

from syntactic_w2v import SyntacticWord2Vec
from syntactic_w2v.models.word2vec.run import TrainingRun

from .small import SMALL, On, small

METHODS = [
    name
    for name, member in inspect.getmembers(Word2Vec, callable)
    if name == "__init__" or not name.startswith("_")
]


def parameters(owner, method):
    """gensim's `save` and `load` pass all their arguments on to those of its parent."""
    owner = Word2Vec.__base__ if owner is Word2Vec and method in ("save", "load") else owner
    found = inspect.signature(getattr(owner, method)).parameters.values()
    return [each for each in found if each.name != "self" and each.kind is not each.VAR_KEYWORD]


ARGUMENTS = [(method, each.name) for method in METHODS for each in parameters(Word2Vec, method)]
ARGUMENTS += [("load", "rethrow"), *(("build_vocab", name) for name in ("min_count", "sample", "dry_run"))]


def no_the(word, count, min_count):
    return RULE_DISCARD if word == "the" else RULE_DEFAULT


def slow_down(model):
    model.alpha /= 2


def calls(case):
    """For each method, the arguments of a plain call, and another value for each argument."""
    data = {"corpus_iterable": case.texts[50:], "corpus_file": case.path}
    choosing = {"update": True, "keep_raw_vocab": True, "trim_rule": no_the}
    preparing = choosing | {"min_count": 2, "sample": 0.1, "dry_run": True}
    callbacks = [On("epoch_end", slow_down)]
    return {
        "__init__": (
            {"sentences": case.texts, **SMALL},
            {
                "sentences": case.texts[50:], "corpus_file": case.path, "vector_size": 7, "alpha": 0.1,
                "window": 2, "min_count": 2, "max_vocab_size": 9, "sample": 0, "seed": 2, "workers": 0,
                "min_alpha": 0.02, "sg": 0, "hs": 1, "negative": 2, "ns_exponent": 0, "cbow_mean": 0,
                "hashfxn": len, "epochs": 1, "null_word": 1, "trim_rule": no_the, "sorted_vocab": 0,
                "batch_words": 10, "compute_loss": True, "callbacks": callbacks, "comment": "mine",
                "max_final_vocab": 9, "shrink_windows": False,
            },
        ),
        "add_lifecycle_event": ({"event_name": "a"}, {"event_name": "b", "log_level": logging.ERROR}),
        "build_vocab": ({"corpus_iterable": case.texts}, data | preparing | {"progress_per": 7}),
        "build_vocab_from_freq": (
            {"word_freq": {"the": 9, "a": 8}}, choosing | {"word_freq": {"a": 9}, "corpus_count": 3}
        ),
        "estimate_memory": ({}, {"vocab_size": 10**6, "report": {"mine": 1}}),
        "init_sims": ({}, {"replace": True}),
        "load": ({"fname": case.saved}, {"fname": case.path, "mmap": "r"}),
        "make_cum_table": ({}, {"domain": 1000}),
        "predict_output_word": ({"context_words_list": ["the"]}, {"context_words_list": ["a"], "topn": 2}),
        "prepare_vocab": ({}, preparing),
        "prepare_weights": ({}, {"update": True}),
        "reset_from": ({"other_model": case.model}, {"other_model": Word2Vec(case.texts[:30], **SMALL)}),
        "save": (
            {"fname_or_handle": case.folder / "saved"},
            {
                "fname_or_handle": io.BytesIO(), "separately": ["syn1neg"], "sep_limit": 1,
                "ignore": ["comment"], "pickle_protocol": 2,
            },
        ),
        "scan_vocab": (
            {"corpus_iterable": case.texts}, data | {"progress_per": 7, "workers": 0, "trim_rule": no_the}
        ),
        "score": (
            {"sentences": case.texts[:3], "report_delay": 0},
            {"sentences": case.texts[3:6], "total_sentences": 2, "chunksize": 1, "queue_factor": 3, "report_delay": 99},
        ),
        "seeded_vector": ({"seed_string": "a", "vector_size": 3}, {"seed_string": "b", "vector_size": 4}),
        "train": (
            {"corpus_iterable": case.texts, "report_delay": 99},
            data | {
                "total_examples": 7, "total_words": 7, "epochs": 1, "start_alpha": 0.1, "end_alpha": 0,
                "word_count": 7, "queue_factor": 0, "report_delay": 0, "compute_loss": True, "callbacks": callbacks,
            },
        ),
    }  # fmt: skip


@pytest.fixture(scope="module")
def case(texts, text_path, tmp_path_factory):
    texts, folder = texts[:100], tmp_path_factory.mktemp("walk")
    model = small(hs=1, comment="first")
    model.build_vocab(texts)
    model.train()
    model.save(folder / "model")
    found = SimpleNamespace(texts=texts, path=text_path, model=model, folder=folder, saved=folder / "model")
    found.calls = calls(found)
    return found


def visible(model):
    """What a model does and holds. Echoes of its settings are left out, since an ignored one has those too."""
    with pytest.warns(DeprecationWarning, match="seeded_vector"):
        seeded = model.seeded_vector("word", 3)
    vectors = model.wv.vectors
    return [
        *(model.wv.index_to_key, hash(vectors.tobytes()), vectors.flags.writeable, seeded),
        *(model.cum_table, dict(model.raw_vocab or {})),
        *(model.predict_output_word(["the", "a"]) if len(model.cv.vectors) else (), model.corpus_count),
        *(model.comment, model.compute_loss, [event["event"] for event in model.lifecycle_events]),
    ]  # fmt: skip


def outcome(case, caplog, method, arguments):
    """All that can be seen of a call, as text, or its error."""
    model = copy.deepcopy(case.model)
    if method == "prepare_vocab":
        model.scan_vocab(case.texts[:60])
    if "corpus_file" in arguments:
        arguments = arguments | {"sentences" if method == "__init__" else "corpus_iterable": None}
    caplog.clear()
    try:
        on_class = {"__init__": SyntacticWord2Vec, "load": SyntacticWord2Vec.load}
        with warnings.catch_warnings(record=True, action="always") as warned:
            result = on_class.get(method, getattr(model, method))(**arguments)
    except ValueError as error:
        return error
    if method == "scan_vocab":
        result = result, model.prepare_vocab(dry_run=True)
    if method == "build_vocab":
        result = model.train()
    if method == "save" and not hasattr(arguments["fname_or_handle"], "write"):
        result = SyntacticWord2Vec.load(arguments["fname_or_handle"])
    result = visible(result) if isinstance(result, SyntacticWord2Vec) else result
    logged = [(record.levelno, record.msg) for record in caplog.records] + [
        str(each.message) for each in warned
    ]
    with np.printoptions(formatter={"all": repr}, threshold=30):
        return repr([logged, result, visible(model)])


@pytest.mark.filterwarnings("ignore:Call to deprecated")
@pytest.mark.parametrize(("method", "name"), [each for each in ARGUMENTS if each != ("load", "rethrow")])
def test_no_argument_is_ignored(case, caplog, method, name):
    caplog.set_level(logging.INFO)
    plain, others = case.calls[method]
    before = outcome(case, caplog, method, plain)
    after = outcome(case, caplog, method, plain | {name: others[name]})
    assert not isinstance(before, Exception)
    assert after != before
    if isinstance(after, Exception):
        assert re.search(f"{name}|{re.escape(str(others[name]))}", str(after))


@pytest.mark.filterwarnings("ignore:Call to deprecated")
def test_the_same_call_has_the_same_outcome(case, caplog):
    """Without this, the test above could not fail."""
    caplog.set_level(logging.INFO)
    for method, (plain, _) in case.calls.items():
        assert outcome(case, caplog, method, plain) == outcome(case, caplog, method, plain), method


@pytest.mark.parametrize("method", METHODS)
def test_arguments_have_gensims_order_and_defaults(method):
    theirs, ours = parameters(Word2Vec, method), parameters(SyntacticWord2Vec, method)
    expected = {each.name: each.default for each in theirs} | (
        {"sg": 1, "workers": None} if method == "__init__" else {}
    )
    assert [(each.name, each.default) for each in ours[: len(theirs)]] == list(expected.items())


@pytest.mark.parametrize("method", ["__init__", "build_vocab", "train", "save", "load"])
def test_a_misspelled_keyword_is_an_error(method):
    with pytest.raises(TypeError, match="size"):
        getattr(SyntacticWord2Vec if method == "load" else small(), method)(size=10)


def test_the_methods_without_arguments(texts):
    assert {method for method in METHODS if not parameters(Word2Vec, method)} == {
        "add_null_word",
        "create_binary_tree",
        "get_latest_training_loss",
        "init_weights",
        "update_weights",
    }
    model = small(texts, hs=1)
    trained = model.wv.vectors.copy()
    assert model.get_latest_training_loss() > 0
    model.add_null_word()
    model.update_weights()
    assert model.wv.index_to_key[-1] == "\0"
    np.testing.assert_array_equal(model.wv.vectors[:-1], trained)
    model.create_binary_tree()
    codes = [model.cv.get_vecattr(context, "code") for context in model.cv.index_to_key]
    assert sum(2.0 ** -len(code) for code in codes) == 1  # Kraft's equality holds for a full binary tree.
    model.init_weights()
    assert not model.cv.vectors.any()
    assert not model.syn1.any()


def test_workers_and_queue_factor_do_not_change_the_bits(texts):
    results = []
    for workers, queue_factor in (1, 1), (3, 4):
        model = small(workers=workers, blocks=4, chunk_size=500)
        model.build_vocab(texts)
        model.train(queue_factor=queue_factor)
        results.append(model.wv.vectors.tobytes())
    assert results[0] == results[1]


@pytest.mark.parametrize("workers", [1, 3])
def test_workers_is_the_number_of_threads(texts, workers, monkeypatch):
    def count(*arguments):
        n_threads.append(sum(thread.name.startswith("syntactic-w2v") for thread in threading.enumerate()))
        record(*arguments)

    n_threads, record = [], TrainingRun._record
    monkeypatch.setattr(TrainingRun, "_record", count)
    small(texts, workers=workers, blocks=4, batch_words=10, sample=0)
    assert min(workers, 2) <= n_threads[-1] <= workers


def test_load_raises_whatever_rethrow_is(tmp_path):
    KeyedVectors(3).save(str(tmp_path / "vectors"))
    for rethrow in False, True:
        with pytest.raises(ValueError, match="holds a KeyedVectors, not a Word2Vec"):
            SyntacticWord2Vec.load(tmp_path / "vectors", allow_pickle=True, rethrow=rethrow)
