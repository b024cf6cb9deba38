import copy
import dataclasses
import json
import multiprocessing
import os
import pickle
import random
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from syntactic_w2v.corpus import Corpus, open_corpus
from syntactic_w2v.corpus.manifest import CORPUS, Manifest, write_arrays
from syntactic_w2v.corpus.parts import assemble, part_info, read_part
from syntactic_w2v.errors import FormatError
from syntactic_w2v.storage import load_archive, save_archive
from syntactic_w2v.tasks import run_tasks
from tests.conftest import ROOT
from tests.systems import WINDOWS

from .samples import RICH, forms, random_treebank

SAVED = ROOT / "tests" / "saved"


@pytest.fixture
def saved(read, tmp_path):
    return read(RICH, out=tmp_path / "saved").path


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """Where temporary folders go."""
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    return tmp_path / "temporary"


@pytest.mark.usefixtures("small_sizes")
def test_save_and_load(read, written, tmp_path):
    text = random_treebank(50)
    corpus = read(text)
    corpus.save(tmp_path / "new/saved")
    (tmp_path / "new/saved").rename(tmp_path / "moved")
    loaded = Corpus.load(tmp_path / "moved")
    assert (corpus.path, loaded.path) == (None, tmp_path / "moved")
    assert (written(loaded), loaded.fingerprint, loaded.columns) == (text, corpus.fingerprint, corpus.columns)


def test_what_version_1_saved_opens(written):
    corpus = Corpus.load(SAVED / "corpus-1")
    assert written(corpus) == written(Corpus(assemble([SAVED / "corpus-part-1.part"], None))) == RICH
    assert (corpus.lang, corpus.parser, corpus.fingerprint) == (
        None,
        None,
        "34e78bc3c911ed3913d943470be47701",
    )
    assert corpus.document_bounds.tolist() == [0, 2, 3]
    assert written(pickle.loads((SAVED / "corpus-1.pickle").read_bytes())) == RICH
    assert part_info(SAVED / "corpus-part-1.part")["n_documents"] == 2


def test_what_version_2_saved_opens(written):
    corpus = Corpus.load(SAVED / "corpus-2")
    assert (corpus.lang, corpus.parser, corpus[0].span.space_after.tolist()) == ("fr", "mine", [False, True])
    assert corpus.documents.to_dict("list") == {"id": ["a", "b"], "by": ["Ann", "Bo"], "year": [1900, 2000]}
    assert list(Corpus(assemble([SAVED / "corpus-part-2.part"], None))) == list(corpus)
    selection = pickle.loads((SAVED / "corpus-selection-2.pickle").read_bytes())
    assert (list(selection), selection.documents["year"].tolist()) == ([corpus[1]], [2000])


def test_what_version_3_saved_opens(tmp_path):
    corpus, older = Corpus.load(SAVED / "corpus-3"), Corpus.load(SAVED / "corpus-2")
    assert list(corpus) == list(older)
    corpus.take([1]).save(tmp_path / "part")
    assert (corpus.cleaned, Corpus.load(tmp_path / "part").cleaned) == (True, True)
    assert (older.cleaned, (older + corpus).cleaned) == (False, False)
    assert corpus.documents["file"].tolist() == ["1900/ann.txt", "bo.jsonl"]
    assert (older + corpus).view.provenance.text_files.tolist() == [0, 0, 12345, 0]
    both = pickle.loads((SAVED / "corpus-sum-3.pickle").read_bytes())
    assert both.documents.to_dict("list") == {"id": ["1", "2"], "file": ["a.txt", "b.txt"]}


def test_saving_replaces_a_corpus_and_only_that(saved, written):
    old = Corpus.load(saved)
    old.save(saved)
    assert written(Corpus.load(saved)) == RICH
    (saved / "notes.txt").write_text("mine")
    Corpus.from_tokens([["new"]]).save(saved)
    assert forms(Corpus.load(saved)) == [["new"]]
    assert sorted(name[:5] for name in os.listdir(saved)) == ["corpu", "notes", "shard", "strin"]
    with pytest.raises(FormatError, match="replaced"):
        old[0]


@pytest.mark.parametrize("name", ["thesis.tex", "corpus.json"])
def test_what_is_not_a_corpus_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    unread = iter([["a"]])
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(FileExistsError, match="Give a new"):
            Corpus.from_tokens(unread, out=out)
    with pytest.raises(FileExistsError, match=f"is not a corpus, and holds {name}"):
        Corpus.from_tokens(unread).save(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


def save_and_die(folder, n_renames):
    rename = Path.replace

    def dying(source, target):
        nonlocal n_renames
        if (n_renames := n_renames - 1) < 0:
            os._exit(9)
        rename(source, target)

    Path.replace = dying
    Corpus.from_tokens([["new"]], out=folder)


def test_a_kill_at_any_step_leaves_the_old_corpus(saved, written):
    starting = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    for n_renames in range(20):
        process = starting.Process(target=save_and_die, args=(saved, n_renames))
        process.start()
        process.join()
        if process.exitcode != 9:
            break
        assert written(Corpus.load(saved)) == RICH
    assert n_renames > 3
    assert forms(Corpus.load(saved)) == [["new"]]
    assert len(os.listdir(saved)) == 3


def test_saving_keeps_a_sound_file_with_the_same_arrays_and_mends_a_damaged_one(saved, written):
    """Their order in the file is not part of its name, and an open corpus remembers where they lie."""
    [shard], manifest = saved.glob("shard-*"), Manifest.read(saved)
    Corpus.load(saved).save(again := saved.with_name("again"))
    content, arrays = load_archive(shard, CORPUS)
    save_archive(shard, CORPUS, content | {"padding": " " * 64}, dict(reversed(arrays.items())))
    manifest.with_sizes({shard.name: len(reordered := shard.read_bytes())}).write(saved)
    Corpus.load(again).save(saved)
    assert (shard.read_bytes(), written(Corpus.load(saved))) == (reordered, RICH)
    shard.write_bytes(reordered[:-200])
    Corpus.load(again).save(saved)
    assert written(Corpus.load(saved)) == RICH


def test_two_jobs_cannot_write_one_folder(tmp_path):
    def sentences():
        with pytest.raises(FileExistsError, match="Another job"):
            Corpus.from_tokens([["second"]], out=tmp_path)
        yield ["first"]

    assert forms(Corpus.from_tokens(sentences(), out=tmp_path)) == [["first"]]


def test_a_temporary_folder_lasts_as_long_as_its_readers(temporary):
    corpus = Corpus.from_tokens([["a", "b"]])
    span = copy.deepcopy(corpus).span(0, 1)
    del corpus
    if hasattr(os, "fork"):
        if (child := os.fork()) == 0:
            del span
            os._exit(0)
        os.waitpid(child, 0)
    assert span.strings("form") == ["a", "b"]
    del span
    assert not os.listdir(temporary)
    with pytest.raises(TypeError):
        Corpus.from_tokens([[1]])
    assert not os.listdir(temporary)


def test_a_saved_corpus_pickles_by_reference(saved, written):
    data = pickle.dumps(Corpus.load(saved))
    assert len(data) < 500
    assert written(pickle.loads(data)) == RICH
    Corpus.from_tokens([["new"]], out=saved)
    with pytest.raises(FormatError, match="replaced after it was pickled"):
        pickle.loads(data)


@pytest.mark.usefixtures("small_sizes")
def test_a_temporary_corpus_outlives_its_object_in_a_pickle():
    sentences = [[str(n)] for n in range(500)]
    corpus = Corpus.from_tokens(sentences)
    whole, selection = map(pickle.dumps, [corpus, corpus.take_sentences([7], [9])])
    del corpus
    assert forms(pickle.loads(whole)) == sentences
    assert forms(pickle.loads(selection)) == sentences[7:9]


@pytest.mark.usefixtures("small_sizes")
def test_a_task_reads_a_temporary_corpus_where_it_is(tmp_path):
    selection = Corpus.from_tokens([[str(n)] for n in range(500)]).take_sentences([7], [9])

    def task(_):
        return selection.view.stores[0].folder, forms(selection)

    with ThreadPoolExecutor(1) as pool:
        assert list(run_tasks(task, [0], executor=pool, folder=tmp_path)) == [(0, task(0))]


def repeat_shard(folder, times):
    manifest = Manifest.read(folder)
    dataclasses.replace(manifest, shards=manifest.shards * times).write(folder)
    return Corpus.load(folder)


def test_counts_past_2_to_the_32(tmp_path):
    Corpus.from_tokens([["a"]] * (2**20 - 2) + [["y", "z"]], out=tmp_path)
    corpus = repeat_shard(tmp_path, 4200)
    assert (corpus.n_words, len(corpus)) == (4200 * 2**20, 4200 * (2**20 - 1))
    assert forms([corpus[-1], corpus[4199 * (2**20 - 1)]]) == [["y", "z"], ["a"]]
    assert corpus.span(4150 * (2**20 - 1) - 1, 4150 * (2**20 - 1) + 1).ids("form").tolist() == [1, 2, 0]
    assert corpus.bounds(2**31).tolist() == [0, 2048 * (2**20 - 1), 4096 * (2**20 - 1), len(corpus)]
    assert forms(corpus.sample(2, seed=0)) == [["a"], ["a"]]


def test_a_span_too_long_for_its_positions_is_refused(tmp_path):
    Corpus.from_tokens([["a"] * 2**22], out=tmp_path)
    with pytest.raises(ValueError, match=r"fewer than 2\*\*31 words"):
        repeat_shard(tmp_path, 512).span(0, 512 * 32)


@pytest.mark.skipif(WINDOWS, reason="Windows has no limit on open files, and no descriptors to count")
def test_many_shards_hold_few_files_open(saved):
    corpus, before = repeat_shard(saved, 60), psutil.Process().num_fds()
    spans = [corpus.span(n, n + 3) for n in range(0, 180, 3)]
    assert sum(len(span.head) for span in spans) == 600
    assert psutil.Process().num_fds() <= before + 32


@pytest.mark.skipif(WINDOWS, reason="Windows does not let a mapped file shrink")
def test_a_shard_that_shrinks_between_two_openings_is_noticed(saved):
    corpus = repeat_shard(saved, 60)
    assert corpus[0] == corpus[3]
    (path,) = saved.glob("shard-*")
    path.write_bytes(path.read_bytes()[:-1000])
    with pytest.raises(FormatError, match="size changed"):
        corpus[6]


def test_what_is_not_a_saved_corpus(tmp_path, saved):
    with pytest.raises(FileNotFoundError, match="no saved corpus"):
        Corpus.load(tmp_path / "missing")
    for path in (tmp_path, tmp_path / "in.conllu"):
        with pytest.raises(FormatError, match="not a saved corpus"):
            Corpus.load(path)
    manifest = saved / "corpus.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 99}))
    with pytest.raises(FormatError, match="pip install --upgrade"):
        Corpus.load(saved)


@pytest.mark.parametrize("pattern", ["corpus.json", "shard-*", "strings-*"])
def test_a_missing_or_truncated_file_is_found_on_loading(saved, read, written, pattern):
    (path,) = saved.glob(pattern)
    data = path.read_bytes()
    for size in (len(data) // 2, 0, None):
        path.unlink() if size is None else path.write_bytes(data[:size])
        with pytest.raises(FormatError):
            open_corpus(saved)
    assert written(read(RICH, out=saved)) == RICH


@pytest.mark.parametrize("pattern", ["corpus.json", "shard-*", "strings-*"])
def test_a_flipped_bit_is_an_error_or_changes_nothing(saved, written, pattern):
    (path,) = saved.glob(pattern)
    data, rng, n_errors = path.read_bytes(), random.Random(0), 0
    for at in rng.sample(range(len(data)), 50):
        path.write_bytes(data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :])
        try:
            assert written(Corpus.load(saved)) == RICH
        except FormatError:
            n_errors += 1
    assert n_errors > 15


def test_a_changed_string_is_neither_read_nor_copied(tmp_path):
    saved = Corpus.from_tokens([["x" * 10_000, "veut"]], out=tmp_path / "saved").path
    (path,) = saved.glob("strings-*")
    path.write_bytes(path.read_bytes().replace(b"veut", b"peut"))
    with pytest.raises(FormatError, match="checksum"):
        Corpus.load(saved)[0]
    with pytest.raises(FormatError, match="checksum"):
        Corpus.load(saved).save(tmp_path / "copy")


def test_a_shard_of_another_corpus_is_noticed(saved, read, tmp_path):
    other = read(RICH.replace("\t1\tdep", "\t0\tdep"), out=tmp_path / "other").path
    next(other.glob("shard-*")).replace(next(saved.glob("shard-*")))
    with pytest.raises(FormatError, match="not the file that the manifest names"):
        Corpus.load(saved)[0]


@pytest.mark.parametrize(
    ("name", "at", "value"),
    [
        ("form", 0, 11),
        ("form", 0, 2**40),
        ("relation", 9, 200),
        ("head", 0, 5),
        ("head", 1, 1),
        ("length", 0, 5),
        ("enhanced.word", -1, 10),
        ("enhanced.word", 0, 3),
        ("enhanced.head", 0, 5),
        ("roles.head", 0, 0),
        ("roles.label", 0, 9),
        ("multiword.size", 0, 4),
        ("multiword.form", 0, 11),
        ("document.size", 0, 99),
        ("document.text", 0, 255),
    ],
)
def test_a_wild_value_with_a_right_checksum_is_not_trusted(saved, written, name, at, value):
    arrays = {
        key: values.astype(np.int64) for key, values in read_part(RICH.encode(), "").block.arrays.items()
    }
    arrays[name][at] = value
    manifest = Manifest.read(saved)
    file, size = write_arrays(saved, "shard", arrays)
    entry = manifest.shards[0]._replace(name=file, size=size)
    dataclasses.replace(manifest, shards=[entry]).write(saved)
    with pytest.raises(FormatError, match="damaged"):
        written(Corpus.load(saved))


def test_a_parsers_work_is_never_replaced(tmp_path, worked_path):
    out = tmp_path / "out"
    parsed = Corpus.from_conllu(worked_path, out=out)
    shutil.copytree(ROOT / "tests/saved/parsing-1/.parts", out / ".parts")
    for replace in (
        lambda: Corpus.from_conllu(worked_path, out=out),
        lambda: Corpus.from_tokens([["a"]]).save(out),
        lambda: parsed.sample(1, out=out),
    ):
        with pytest.raises(FileExistsError, match="parser's work"):
            replace()
    parsed.save(out)
    assert Corpus.load(out).fingerprint == parsed.fingerprint
