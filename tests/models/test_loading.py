"""Open files and pickles, for all five models."""

import gzip
import io
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from syntactic_w2v import PPMI, SVD, BrownClusters, FormatError, GloVe, SyntacticWord2Vec
from syntactic_w2v.datasets import make_treebank

SMALL = {
    SyntacticWord2Vec: {"vector_size": 4, "epochs": 1},
    PPMI: {},
    SVD: {"vector_size": 4},
    GloVe: {"vector_size": 4, "epochs": 1},
    BrownClusters: {"n_clusters": 4},
}


@pytest.fixture(scope="module", params=SMALL, ids=lambda model_class: model_class.__name__)
def model(request):
    return request.param(make_treebank(60), workers=1, **SMALL[request.param])


def saved(model):
    model.save(file := io.BytesIO())
    return file.getvalue()


class Touching:
    """Makes a folder when it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_an_open_file_gets_the_bytes_that_a_path_gets(model, tmp_path):
    model.save(tmp_path / "model")
    assert saved(model) == (tmp_path / "model").read_bytes()


def test_it_loads_from_any_open_file(model, tmp_path):
    load, expected = type(model).load, saved(model)
    with gzip.open(tmp_path / "model.gz", "wb") as file:
        model.save(file)
    with gzip.open(tmp_path / "model.gz") as file:
        assert saved(load(file)) == expected
    after_a_header = io.BytesIO(b"header" + expected)
    after_a_header.seek(6)
    assert saved(load(after_a_header)) == expected

    def write(descriptor):
        with open(descriptor, "wb") as pipe:
            model.save(pipe)

    reading, writing = os.pipe()
    with ThreadPoolExecutor(1) as pool, open(reading, "rb") as pipe:
        pool.submit(write, writing)
        assert saved(load(pipe)) == expected


def test_open_files_that_cannot_work_say_why(model):
    load = type(model).load
    for call in model.save, load:
        with pytest.raises(TypeError, match=r'opened with "[rw]b"'):
            call(io.StringIO())
    with pytest.raises(ValueError, match="cannot be mapped"):
        load(io.BytesIO(saved(model)), mmap="r")
    with pytest.raises(FormatError, match="more than one saved thing"):
        load(io.BytesIO(saved(model) * 2))


@pytest.mark.parametrize("protocol", [0, 2, 5])
@pytest.mark.parametrize("name", ["a.model", "a.txt", "a.model.gz", None])
def test_no_pickle_runs_unasked(model, tmp_path, name, protocol):
    content = pickle.dumps(Touching(tmp_path / "ran"), protocol)
    if name:
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    with pytest.raises(FormatError, match="allow_pickle=True"):
        type(model).load(tmp_path / name if name else io.BytesIO(content))
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_is_never_unpickled(tmp_path):
    (tmp_path / "run").write_bytes(pickle.dumps(Touching(tmp_path / "ran")))
    with pytest.raises(FormatError, match="is a pickle"):
        SyntacticWord2Vec([["a", "b"]] * 9, checkpoint=tmp_path / "run")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("protocol", [0, 4])
def test_an_allowed_pickle_opens(model, tmp_path, protocol):
    (tmp_path / "pickle").write_bytes(content := pickle.dumps(model, protocol))
    for source in tmp_path / "pickle", io.BytesIO(content):
        assert repr(type(model).load(source, allow_pickle=True)) == repr(model)
    with pytest.raises(FormatError, match="holds a list"):
        type(model).load(io.BytesIO(pickle.dumps([])), allow_pickle=True)
    with pytest.raises(ValueError, match="allow_pickle must be True or False"):
        type(model).load(tmp_path / "pickle", allow_pickle="no")
