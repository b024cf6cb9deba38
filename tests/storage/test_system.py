"""Windows's rules for files. Other systems are made to follow them here, so that every run checks them."""

import ast
import io
import os
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec

from syntactic_w2v import PPMI, Corpus, SyntacticWord2Vec, export_vectors
from syntactic_w2v.cli.outputs import check_outputs
from syntactic_w2v.errors import OutputWarning
from syntactic_w2v.storage import TemporaryFolder, check_writable, system, write_text
from syntactic_w2v.storage.system import FileInUseError
from tests.conftest import ROOT
from tests.systems import WINDOWS
from tests.vectors.samples import keyed


def refuse_if_open(path, dir_fd=None):
    """Python's maps keep a descriptor too. A lock's file is left to its library."""
    for descriptor in map(int, os.listdir("/dev/fd")):
        is_open = False
        with suppress(OSError):
            is_open = os.path.samestat(os.fstat(descriptor), os.stat(path, dir_fd=dir_fd))
        if is_open and not str(path).endswith("lock"):
            raise PermissionError(13, "Access is denied", path)


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(system, "_PAUSES", ())
    if WINDOWS:
        return
    replace, unlink = os.replace, os.unlink

    def strict_replace(source, target):
        refuse_if_open(source)
        refuse_if_open(target)
        replace(source, target)

    def strict_unlink(path, *, dir_fd=None):
        refuse_if_open(path, dir_fd)
        unlink(path, dir_fd=dir_fd)

    monkeypatch.setattr(os, "replace", strict_replace)
    monkeypatch.setattr(os, "unlink", strict_unlink)
    monkeypatch.setattr(system, "WINDOWS", True)
    monkeypatch.setattr(system, "_unlimited", str)


def words(corpus):
    return [word.form for sentence in corpus for word in sentence]


def test_a_file_in_use_stays_whole_and_is_named_before_any_work(windows, tmp_path):
    write_text(path := tmp_path / "scores.csv", "old")
    with path.open("rb"):
        for write in lambda: write_text(path, "new"), lambda: check_outputs([path]):
            with pytest.raises(FileInUseError, match=r"scores\.csv is in use.* Close the program"):
                write()
    check_outputs([path])
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"scores.csv": "old"}


def test_a_write_waits_for_a_reader_that_soon_lets_go(windows, tmp_path, monkeypatch):
    write_text(path := tmp_path / "file", "old")
    with path.open("rb") as scanner:
        monkeypatch.setattr(system, "_PAUSES", (0,))
        monkeypatch.setattr(system.time, "sleep", lambda _: scanner.close())
        write_text(path, "new")
    assert path.read_text() == "new"


def test_a_mapped_model_is_replaced_only_by_itself_until_it_is_deleted(windows, tmp_path):
    PPMI(pairs=[("cat", "purr", 3), ("dog", "bark", 2)]).save(path := tmp_path / "model")
    other, mapped = PPMI(pairs=[("cow", "moo", 3), ("hen", "cluck", 2)]), PPMI.load(path, mmap="r")
    mapped.save(path)
    with pytest.raises(FileInUseError, match="delete the object that was loaded from it"):
        other.save(path)
    assert PPMI.load(path).index_to_key == ["cat", "dog"]
    del mapped
    other.save(path)
    assert PPMI.load(path).index_to_key == ["cow", "hen"]


def test_a_corpus_is_replaced_while_it_is_mapped_and_a_later_save_tidies(windows, tmp_path):
    old = Corpus.from_tokens([["a", "b", "a"]], out=tmp_path)
    assert words(old) == ["a", "b", "a"]
    old.save(tmp_path)
    assert words(Corpus.from_tokens([["a", "b", "a"]], out=tmp_path)) == ["a", "b", "a"]
    assert words(Corpus.from_tokens([["new"]], out=tmp_path)) == ["new"]
    assert (words(old), len(list(tmp_path.glob("shard-*")))) == (["a", "b", "a"], 2)
    del old
    Corpus.load(tmp_path).save(tmp_path)
    assert sorted(name[:5] for name in os.listdir(tmp_path)) == ["corpu", "shard", "strin"]


def test_an_export_of_several_files_changes_none_if_one_is_in_use(windows, tmp_path):
    export_vectors(keyed(["old"], [[1]]), tmp_path, target="tensorboard")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for held in before:
        with held.open("rb"), pytest.raises(FileInUseError):
            export_vectors(keyed(["new"], [[2]]), tmp_path, target="tensorboard")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_training_goes_on_while_its_checkpoint_is_in_use(windows, tmp_path):
    class Backup(CallbackAny2Vec):
        def on_epoch_end(self, model):
            backups.enter_context((tmp_path / "run").open("rb"))

    text, options = [list("abcb")] * 20, {"vector_size": 2, "epochs": 2, "sample": 0, "workers": 1}
    with ExitStack() as backups, pytest.warns(OutputWarning, match="keeps its earlier state"):
        model = SyntacticWord2Vec(text, checkpoint=tmp_path / "run", callbacks=[Backup()], **options)
    assert np.array_equal(model.wv.vectors, SyntacticWord2Vec(text, **options).wv.vectors)


def test_a_temporary_corpus_is_unmapped_and_removed(windows, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    corpus = Corpus.from_tokens([["a", "b"]])
    assert words(corpus) == ["a", "b"]
    corpus.view.stores[0].owner.remove()  # As at exit, when the corpus still exists.
    assert not os.listdir(tmp_path)


def test_a_temporary_folder_that_was_in_use_is_removed_with_the_next(windows, tmp_path):
    folder = TemporaryFolder(tmp_path)
    with (folder.path / "file").open("wb"):
        folder.remove()
        assert folder.path.exists()
    TemporaryFolder(tmp_path).remove()
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("nmod:poss.txt", "allows no ':'"),
        ("2*dep1/vectors.txt", r"allows no '\*'"),
        ("lemma|upos", r"allows no '\|'"),
        ("aux.txt", "name aux for a device"),
        ("CON", "name CON for a device"),
        ("com1 .tar.gz", "name com1 for a device"),
        ("etc./vectors.txt", "drops a dot"),
        ("vectors ", "drops a dot or a space"),
    ],
)
def test_a_name_that_windows_forbids_is_refused_before_any_work(windows, tmp_path, name, problem):
    unread = iter(pytest.fail, None)
    for write in check_writable, lambda out: Corpus.from_tokens(unread, out=out):
        with pytest.raises(ValueError, match=f"Windows .*{problem}.* Give another name"):
            write(tmp_path / name)
    assert not os.listdir(tmp_path)


def test_names_that_only_resemble_those_are_allowed(windows):
    for name in "C:/a b/../context.txt", "//host/share/.auxiliary", "com10", "null.txt", "NUL":
        system.check_name(Path(name))
    with pytest.raises(ValueError, match="Windows has no /dev/stdout"):
        check_writable("/dev/stdout")


def test_a_long_path_is_spelled_as_windows_needs():
    assert system._unlimited(r"C:\a") == system._unlimited(r"\\?\C:\a") == r"\\?\C:\a"
    assert system._unlimited(r"\\host\share\a") == r"\\?\UNC\host\share\a"


def test_a_corpus_is_written_where_its_drafts_would_be_too_long(tmp_path):
    out = tmp_path / ("x" * max(1, 200 - len(str(tmp_path))))
    assert words(Corpus.from_tokens([["a"]], out=out)) == ["a"]
    assert len(os.listdir(out)) == 3


def test_outputs_that_differ_only_in_case_are_one_file_where_case_is_ignored(tmp_path, monkeypatch):
    monkeypatch.setattr(system, "IGNORES_CASE", True)
    with pytest.raises(ValueError, match="also to be written"):
        check_outputs([tmp_path / "Words.txt", tmp_path / "words.txt"])


def test_more_corpora_can_be_open_than_the_system_allows_at_first(tmp_path):
    resource = pytest.importorskip("resource", reason="this system has no limit on open files")
    Corpus.from_tokens([["a"]], out=tmp_path)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/dev/fd")) + 10, limits[1]))
    try:
        corpora = [Corpus.load(tmp_path) for _ in range(30)]
        assert list(map(words, corpora)) == [["a"]] * 30
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_files_are_read_in_the_same_order_on_every_system(tmp_path):
    for name in "adams", "Burr":
        (tmp_path / f"{name}.conllu").write_text(f"1\t{name}\t_\t_\t_\t_\t0\troot\t_\t_\n\n")
    assert (
        words(Corpus.from_conllu(tmp_path)) == words(Corpus.from_conllu(f"{tmp_path}/*")) == ["Burr", "adams"]
    )


@pytest.mark.parametrize(
    ("encoding", "written"), [("", "Łódź\n".encode()), ("cp1252", b"\\u0141\xf3d\\u017a\r\n")]
)
def test_redirected_output_takes_any_word(windows, monkeypatch, encoding, written):
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    for name in "stdout", "stderr":
        monkeypatch.setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "cp1252", newline="\r\n"))
    system.prepare_output()
    print("Łódź", flush=True)
    assert sys.stdout.buffer.getvalue() == written


def is_left_to_the_system(call):
    """Whether it opens a file as text without naming the encoding or, to write, the line endings."""
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    named = {keyword.arg for keyword in call.keywords}
    texts = [
        each.value for each in call.args if isinstance(each, ast.Constant) and isinstance(each.value, str)
    ]
    is_method = isinstance(call.func, ast.Attribute)
    if name == "read_text" or (name == "open" and not is_method and texts in ([], ["r"])):
        return "encoding" not in named and "utf-8" not in texts
    opens_text = name == "open" and texts in (["r"], ["w"], ["a"]) and "force_zip64" not in named
    return (opens_text or (name == "write_text" and is_method)) and not {"encoding", "newline"} <= named


def test_the_package_leaves_no_encoding_or_line_ending_to_the_system():
    def faults(code):
        calls = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call))
        return [ast.unparse(call) for call in calls if is_left_to_the_system(call)]

    assert len(faults("open(p); p.open('w', encoding=e); p.read_text(); p.write_text(t); p.open('rb')")) == 4
    sources = (path.read_text() for path in (ROOT / "syntactic_w2v").rglob("*.py"))
    assert not [call for code in sources if "open(" in code or "_text(" in code for call in faults(code)]
