import copy
import json
import pickle
import signal

import numpy as np
import pytest
from gensim.models import Word2Vec
from gensim.test.utils import datapath
from gensim.utils import SaveLoad

from syntactic_w2v import PPMI, Arcs, FormatError, Pairs, SyntacticWord2Vec
from syntactic_w2v.models.catalogue import load_model
from syntactic_w2v.models.word2vec.saving import FORMAT
from syntactic_w2v.storage import Format, load_archive, save_archive
from tests.conftest import ROOT

from .small import ALL_MODES, SMALL, assert_same, counts_of, small

SAVED = ROOT / "tests" / "saved"


def through_file(model, path, **options):
    model.save(path)
    return SyntacticWord2Vec.load(path, **options)


def through_handle(model, path):
    with path.open("wb") as handle:
        model.save(handle)
    with path.open("rb") as handle:
        return SyntacticWord2Vec.load(handle)


def inside_a_gensim_object(model, path):
    holder = SaveLoad()
    holder.model = model
    holder.save(str(path), sep_limit=1)
    return SaveLoad.load(str(path)).model


ROUTES = {
    "file": lambda model, path: through_file(model, path),
    "mapped": lambda model, path: through_file(model, path, mmap="r"),
    "compressed": lambda model, path: through_file(model, path.with_suffix(".gz")),
    "handle": through_handle,
    "pickle": lambda model, path: pickle.loads(pickle.dumps(model)),
    "deepcopy": lambda model, path: copy.deepcopy(model),
    "nested": inside_a_gensim_object,
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("mode", ["skip-gram", "skip-gram-tree", "cbow-both", "subwords"])
def test_a_saved_model_is_the_same_and_trains_on_the_same(treebank, tmp_path, route, mode):
    options = {"context": "window + deps", "window": 2, "token": "lemma", "ns_exponent": 0.5, "seed": 7}
    model = small(treebank, **options, **ALL_MODES[mode])
    locks = np.linspace(0, 1, len(model.wv), dtype=np.float32)
    setattr(model.wv, "vectors_vocab_lockf" if model.max_n else "vectors_lockf", locks)
    loaded = ROUTES[route](model, tmp_path / "model")
    assert_same(loaded, model)
    assert counts_of(loaded.wv) == counts_of(model.wv)
    assert (loaded.context, loaded.train_count, str(loaded)) == ("window + deps", 1, str(model))
    for each in model, loaded:
        each.train(treebank)
    assert_same(loaded, model)


def test_training_a_mapped_model_leaves_its_file_alone(treebank, tmp_path):
    loaded = through_file(small(treebank), tmp_path / "model", mmap="r")
    before, start = (tmp_path / "model").read_bytes(), loaded.wv.vectors.copy()
    assert isinstance(loaded.wv.vectors, np.memmap)
    assert not loaded.cv.vectors.flags.writeable
    loaded.build_vocab(treebank, update=True)
    loaded.train()
    assert not np.array_equal(loaded.wv.vectors, start)
    assert (tmp_path / "model").read_bytes() == before


def test_a_mapped_model_can_be_saved_over_its_own_file(treebank, tmp_path):
    model = small(treebank)
    mapped = through_file(model, tmp_path / "model", mmap="r")
    assert_same(through_file(mapped, tmp_path / "model"), model)
    assert_same(mapped, model)


def test_the_file_needs_neither_pickle_nor_this_library(treebank, tmp_path):
    model = small(treebank)
    with pytest.warns(UserWarning, match="sep_limit are not needed"):
        model.save(tmp_path / "model", sep_limit=1)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    with np.load(tmp_path / "model", allow_pickle=False) as archive:
        manifest = json.loads(archive["manifest.json"])
        np.testing.assert_array_equal(archive["word_vectors"], model.wv.vectors)
    assert (manifest["words"], manifest["settings"]["context"]) == (model.wv.index_to_key, "dep2h")


@pytest.mark.parametrize("route", ["file", "pickle"])
def test_a_lambda_context_saves_and_is_asked_for_again(treebank, tmp_path, route):
    context = lambda batch: Arcs(*np.stack([np.arange(len(batch.head)), batch.head])[:, batch.head >= 0])  # noqa: E731
    model = small(treebank, context=context, trim_rule=lambda *_: 0)
    loaded = ROUTES[route](model, tmp_path / "model")
    assert_same(loaded, model)
    with pytest.raises(ValueError, match=r"<lambda>.*Pass the function again"):
        loaded.train(treebank)
    loaded.context = context
    twin = copy.deepcopy(model)
    for each in loaded, twin:
        each.train(treebank)
    assert_same(loaded, twin)


def test_any_key_survives(tmp_path):
    keys = ["New York", "line\nbreak", "", "\0", "😀", '"']
    model = small([keys], min_count=1, sample=0)
    assert sorted(through_file(model, tmp_path / "model").wv.index_to_key) == sorted(keys)


def test_a_users_own_attributes_are_kept_or_reported(texts, tmp_path):
    model = small(texts, comment={"note": "mine"})
    model.scores, model.table, model.function, model.pair, model.big = (
        [np.float32(1)],
        np.eye(2),
        len,
        (1, 2),
        0,
    )
    model.wv.set_vecattr("the", "tag", "DET")
    with pytest.warns(UserWarning, match="pickle the model") as caught:
        model.save(tmp_path / "model", ignore=["big"])
    loaded = SyntacticWord2Vec.load(tmp_path / "model")
    assert (loaded.comment, loaded.scores, loaded.table.tolist()) == ({"note": "mine"}, [1], [[1, 0], [0, 1]])
    assert loaded.wv.get_vecattr("the", "tag") == "DET"
    assert not {"function", "big"} & vars(loaded).keys()
    assert [str(each.message).split()[0] for each in caught] == ["function", "pair"]
    assert pickle.loads(pickle.dumps(model)).function is len
    with pytest.raises(ValueError, match="cannot be saved without syn1neg"):
        model.save(tmp_path / "model", ignore=["syn1neg"])


def test_a_subclass_loads_as_itself(texts, tmp_path):
    class Mine(SyntacticWord2Vec):
        pass

    small(texts).save(tmp_path / "model")
    assert type(Mine.load(tmp_path / "model")) is Mine


def test_a_model_saves_at_every_stage(texts, tmp_path):
    model = through_handle(through_file(small(), tmp_path / "model"), tmp_path / "model")
    model.build_vocab(texts)
    model = through_file(model, tmp_path / "model")
    model.train(texts)
    assert_same(model, small(texts))


def test_a_full_disk_leaves_the_old_file(treebank, tmp_path):
    resource = pytest.importorskip("resource", reason="this system cannot limit the size of a file")
    old, new = small(treebank), small(treebank, seed=2)
    old.save(tmp_path / "model")
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, ((tmp_path / "model").stat().st_size // 2, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            new.save(tmp_path / "model")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert_same(SyntacticWord2Vec.load(tmp_path / "model"), old)


@pytest.mark.parametrize("name", ["model", "model.gz", "pickle"])
def test_a_truncated_file_is_a_clear_error(texts, tmp_path, name):
    model, path = small(texts), tmp_path / name
    path.write_bytes(pickle.dumps(model)) if name == "pickle" else model.save(path)
    whole = path.read_bytes()
    for size in 0, 1, 100, len(whole) // 2, len(whole) - 1:
        path.write_bytes(whole[:size])
        with pytest.raises(FormatError, match=f"{name} is truncated, damaged"):
            SyntacticWord2Vec.load(path, allow_pickle=True)


def test_a_newer_format_and_another_kind_of_model_are_clear_errors(texts, tmp_path):
    save_archive(tmp_path / "newer", Format(FORMAT.name, FORMAT.version + 1), {}, {})
    with pytest.raises(FormatError, match="pip install --upgrade"):
        SyntacticWord2Vec.load(tmp_path / "newer")
    PPMI(texts).save(tmp_path / "ppmi")
    with pytest.raises(FormatError, match="is not a saved word2vec model: it holds a"):
        SyntacticWord2Vec.load(tmp_path / "ppmi")


def test_a_file_that_lacks_any_one_array_is_damaged(texts, tmp_path):
    small(texts).save(tmp_path / "model")
    content, arrays = load_archive(tmp_path / "model", FORMAT)
    for name in arrays:
        save_archive(tmp_path / "less", FORMAT, content, {key: arrays[key] for key in arrays.keys() - {name}})
        with pytest.raises(FormatError, match="damaged"):
            SyntacticWord2Vec.load(tmp_path / "less")


@pytest.mark.parametrize("options", [{"sg": 0}, {"sg": 1, "window": 2}, {"hs": 1, "negative": 0}], ids=str)
def test_gensims_file_opens_as_ours_and_trains_on(texts, tmp_path, options):
    theirs = Word2Vec(texts, **SMALL, **options)
    theirs.save(str(tmp_path / "model"), sep_limit=1)
    with pytest.raises(FormatError, match="is a pickle, which can run any code"):
        SyntacticWord2Vec.load(tmp_path / "model")
    ours = SyntacticWord2Vec.load(tmp_path / "model", mmap="r", allow_pickle=True)
    assert (type(ours), ours.context, ours.sg, ours.window) == (
        SyntacticWord2Vec,
        "window",
        theirs.sg,
        theirs.window,
    )
    np.testing.assert_array_equal(ours.wv.vectors, theirs.wv.vectors)
    if theirs.negative:
        np.testing.assert_array_equal(ours.cv.vectors, theirs.syn1neg)
    ours.build_vocab(texts, update=True)
    ours.train()
    assert_same(through_file(ours, tmp_path / "ours"), ours)


def test_a_file_of_gensim_3_opens(tmp_path):
    ours = SyntacticWord2Vec.load(datapath("model-from-gensim-3.8.0.w2v"), allow_pickle=True)
    assert_same(through_file(ours, tmp_path / "ours"), ours)


@pytest.mark.parametrize("name", ["word2vec-1.model", "word2vec-1.pickle", "word2vec-1.checkpoint"])
def test_version_1_opens(name):
    model = SyntacticWord2Vec.load(SAVED / name, allow_pickle=name.endswith("pickle"))
    assert (model.context, model.hs, model.seed) == ("window(1)", 1, 3)
    assert counts_of(model.wv) == counts_of(model.cv) == {"b": 40, "a": 20, "c": 20}
    np.testing.assert_array_equal(model.wv.vectors, [[1, 2], [3, 4], [5, 6]])
    assert model.syn1.shape == model.cv.vectors.shape == (3, 2)
    model.wv.vectors_lockf[:] = 1
    assert model.train([list("abcb")], epochs=1)[0] == 6


def test_a_setting_that_a_file_lacks_takes_its_old_value(treebank, tmp_path):
    model = small(treebank)
    model.save(tmp_path / "model")
    content, arrays = load_archive(tmp_path / "model", FORMAT)
    assert content["settings"]["casing"] == "unicode"
    for name in "casing", "stop_words", "fold_numbers", "rewrite", "max_n":
        del content["settings"][name]
    save_archive(tmp_path / "older", FORMAT, content, arrays)
    older = SyntacticWord2Vec.load(tmp_path / "older")
    assert (older.casing, older.stop_words, older.rewrite, older.max_n) == ("python", (), None, 0)
    for each in model, older:
        each.train(treebank)
    assert_same(older, model)


@pytest.mark.parametrize("as_pairs", [False, True])
def test_a_released_model_keeps_its_keys_and_gains_no_twins(tmp_path, as_pairs):
    """The release lowered İ to i and a dot, and left the decomposed é as it was."""
    lines = "1\tİnek\t_\tNOUN\t_\t_\t0\troot\t_\t_\n2\tcafe\u0301\t_\tNOUN\t_\t_\t1\tnmod\t_\t_\n\n"
    (tmp_path / "trees.conllu").write_text(lines * 9, encoding="utf-8")
    data = Pairs.from_corpus(tmp_path / "trees.conllu", "deps") if as_pairs else tmp_path / "trees.conllu"
    model = SyntacticWord2Vec.load(SAVED / "word2vec-1-keys.model")
    contexts, before = list(model.cv.index_to_key), model.wv.vectors.copy()
    model.build_vocab(data, update=True)
    assert counts_of(model.wv) == {"i\u0307nek": 18, "cafe\u0301": 18}
    assert model.cv.index_to_key == contexts
    assert model.train(data, epochs=1)[0] == 18
    assert (model.wv.vectors != before).all()
    assert set(small(tmp_path / "trees.conllu", sample=0).wv.index_to_key) == {"inek", "caf\u00e9"}


@pytest.mark.parametrize("route", ["file", "pickle"])
def test_the_options_for_keys_are_saved_and_a_function_is_asked_for_again(treebank, tmp_path, route):
    model = small(treebank, stop_words=["the"], fold_numbers=True, rewrite=lambda key: key[:4])
    assert "the" not in model.wv
    assert max(map(len, model.wv.index_to_key)) == 4
    loaded = ROUTES[route](model, tmp_path / "model")
    with pytest.raises(ValueError, match=r"model\.rewrite = function"):
        loaded.train(treebank)
    loaded.rewrite = model.rewrite
    for each in model, loaded:
        each.train(treebank)
    assert_same(loaded, model)


def test_load_model_finds_the_class(texts, tmp_path):
    model = small(texts)
    for name in "model", "model.gz":
        model.save(tmp_path / name)
        assert_same(load_model(tmp_path / name), model)
