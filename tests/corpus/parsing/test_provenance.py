"""Documents' files and default ids, and the zips and tars that hold files."""

import gzip
import json
import pickle
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from backports import zstd
from click.testing import CliRunner

from syntactic_w2v import Corpus, InputError
from syntactic_w2v.cli import main
from tests.corpus.parsing.views import document_ids, forms_of

FILES = {
    "1900/a.txt": "One.\n\nTwo.\n",
    "1900/empty.txt": "",
    "b.jsonl": '{"text": "Three."}\n',
    "c.txt": "Four.\n",
}
NAMES = ["1900/a.txt", "1900/a.txt", "b.jsonl", "c.txt"]


@pytest.fixture
def folder(tmp_path):
    for name, text in {**FILES, "__MACOSX/._c.txt": "\0", "notes.md": "Not this."}.items():
        (path := tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "texts"


@pytest.fixture
def read(splitter):
    return lambda paths, **options: Corpus.from_text_files(paths, pipeline=splitter, parser=None, **options)


def files_of(corpus):
    return corpus.documents["file"].tolist()


def test_a_file_is_named_from_the_folder_that_was_given(read, folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert files_of(read(folder)) == files_of(read(".")) == NAMES
    assert files_of(read("1900/a.txt")) == ["a.txt"] * 2
    assert files_of(read(f"{folder}/*/a.txt")) == NAMES[:2]
    assert files_of(read(iter([folder / "c.txt", "1900"]))) == ["c.txt", *NAMES[:2]]


def test_plain_text_files_are_known_through_selections_sums_and_saving(read, folder, tmp_path, monkeypatch):
    for name in "pandas", "pyarrow":
        monkeypatch.setitem(sys.modules, name, None)
    corpus = read(folder)
    (folder / "c.txt").write_text("Five.\n")
    mixed = corpus.take([3, 2, 1]) + read(folder / "c.txt") + corpus.take([0])
    mixed.save(tmp_path / "saved")
    for each in mixed, pickle.loads(pickle.dumps(mixed)), Corpus.load(tmp_path / "saved"):
        assert each.view.provenance.file_names.tolist() == [
            "c.txt",
            "b.jsonl",
            "1900/a.txt",
            "c.txt",
            "1900/a.txt",
        ]
        four, record, two, five, one = each.view.provenance.text_files
        assert (record, one, len({0, four, five, one})) == (0, two, 4)
    mixed.to_conllu(tmp_path / "out.conllu")
    assert "# newdoc id = 3\n# file = b.jsonl\n" in (tmp_path / "out.conllu").read_text()


def test_a_users_own_file_column_wins(from_table, tmp_path):
    (tmp_path / "a.csv").write_text("text\nGo.\n")
    (tmp_path / "b.csv").write_text("file,text\nmine,No.\n")
    first = from_table(tmp_path / "a.csv")
    assert files_of(first + from_table(tmp_path / "b.csv")) == ["a.csv", "mine"]
    assert files_of(first.with_documents(pd.DataFrame({"id": [1], "file": ["joined"]}))) == ["joined"]


def test_a_finished_run_takes_the_names_that_its_files_have_now(read, folder, tmp_path):
    read(folder, out=tmp_path / "out")
    (folder / "c.txt").rename(folder / "d.txt")
    assert files_of(read(folder, out=tmp_path / "out")) == [*NAMES[:3], "d.txt"]
    assert len(list((tmp_path / "out").glob("provenance-*"))) == 1


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_a_zip_or_tar_is_read_as_its_folder_is(kind, read, folder, tmp_path):
    bundle = shutil.make_archive(tmp_path / "bundle", kind, folder)
    corpus = read(bundle)
    assert (files_of(corpus), corpus.fingerprint) == (NAMES, read(folder).fingerprint)
    assert files_of(read([bundle, folder / "c.txt"]))[-2:] == [
        f"{Path(bundle).name}/c.txt",
        "texts/c.txt",
    ]


def test_a_fault_in_a_zip_or_tar_is_named(read, from_table, folder, tmp_path):
    whole = (tmp_path / shutil.make_archive(tmp_path / "whole", "tar", folder)).read_bytes()
    for size in whole.index(b"Four") + 2, whole.index(b"./c.txt") + 9:
        (tmp_path / "cut.tar").write_bytes(whole[:size])
        with pytest.raises(InputError, match=r"cut\.tar.*Check that it is whole"):
            read(tmp_path / "cut.tar")
    (folder / "c.txt").write_bytes(b"Go.\n\xff")
    with pytest.raises(InputError, match=r"bad\.zip[/\\]c\.txt:2: .*--encoding"):
        read(shutil.make_archive(tmp_path / "bad", "zip", folder))
    (tmp_path / "rows").mkdir()
    (tmp_path / "rows" / "a.csv").write_text("text\nGo.\n")
    pd.DataFrame({"text": ["No."]}).to_parquet(tmp_path / "rows" / "b.parquet")
    with pytest.raises(InputError, match=r"holds no \.txt .*from_table"):
        read(tables := shutil.make_archive(tmp_path / "rows", "zip", tmp_path / "rows"))
    assert files_of(from_table(tables)) == ["a.csv", "b.parquet"]


def test_dumps_that_are_named_for_their_compression_alone(read, from_table, tmp_path):
    packer = zstd.ZstdCompressor(
        options={zstd.CompressionParameter.window_log: 31, zstd.CompressionParameter.compression_level: 1}
    )
    (tmp_path / "RC_2020.zst").write_bytes(packer.compress(b'{"body": "One"}\n') + packer.flush())
    (tmp_path / "RC_2021.gz").write_bytes(gzip.compress(b'{"body": "Two"}\n'))
    with pytest.raises(zstd.ZstdError):
        zstd.decompress((tmp_path / "RC_2020.zst").read_bytes())
    assert (
        forms_of(read(tmp_path, field="body"))
        == forms_of(from_table(tmp_path, text="body"))
        == [["One"], ["Two"]]
    )


def test_the_command_takes_an_encoding(tmp_path):
    (tmp_path / "a.txt").write_text("Zoë\n", "utf-16")
    arguments = ["parse", f"{tmp_path}/a.txt", "-o", f"{tmp_path}/out", "--parser", "none"]
    assert "--encoding" in CliRunner().invoke(main, arguments).output
    assert CliRunner().invoke(main, [*arguments, "--encoding", "utf-16"]).exit_code == 0
    assert forms_of(Corpus.load(tmp_path / "out")) == [["Zoë"]]


def test_a_default_id_gives_way_to_a_given_one(read, from_table, tmp_path):
    records = [{"text": "One."}, {"text": "Two."}, {"id": 1, "text": "Three."}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    for corpus in read(tmp_path / "a.jsonl"), from_table(records):
        assert corpus.documents["id"].tolist() == document_ids(corpus, tmp_path) == ["3", "2", "1"]


def test_a_sum_renumbers_the_default_ids_that_would_clash(from_table, tmp_path):
    a, b = (from_table({"text": ["Go.", "No."], "side": [side] * 2}) for side in "ab")
    named = from_table({"text": ["Go."], "id": ["2"]})
    assert (a + b + a.take([0])).documents["id"].tolist() == ["1", "2", "3", "4", "1"]
    assert (a + named).documents["id"].tolist() == ["3", "4", "2"]
    assert (a.take([0]) + b.take([1])).documents["id"].tolist() == ["1", "2"]
    later = (a + b).take([2, 3])
    later.save(tmp_path / "later")
    for each in later, pickle.loads(pickle.dumps(later)), Corpus.load(tmp_path / "later"):
        assert each.documents["id"].tolist() == [sentence.document_id for sentence in each] == ["3", "4"]
    with pytest.warns(UserWarning, match="no row for 2 of the 4"):
        joined = (a + b).with_documents(a.documents.assign(n=[10, 20]))
    assert joined.documents[["side", "n"]].fillna(0).to_numpy().tolist() == [
        ["a", 10],
        ["a", 20],
        ["b", 0],
        ["b", 0],
    ]
    with pytest.warns(UserWarning, match="both have the id '2'"):
        (named + from_table({"text": ["No."], "id": ["2"]})).with_documents(
            pd.DataFrame({"id": [2], "n": [1]})
        )


def test_a_table_of_files_joins_by_their_names(folder, read, splitter):
    corpus = read(folder) + Corpus.from_text("Five.", pipeline=splitter, parser=None)
    table = pd.DataFrame({"file": ["c.txt", "1900/a.txt", "b.jsonl"], "year": [3, 1, 2]})
    with pytest.warns(UserWarning, match="no row for 1 of the 5"):
        joined = corpus.with_documents(table, on="file").documents
    assert joined["year"].fillna(0).tolist() == [1, 1, 2, 3, 0]
    assert joined["file"][:4].tolist() == NAMES
    with pytest.raises(ValueError, match=r"The files begin \['1900/a.txt'"):
        corpus.with_documents(table.assign(file=["c", "a", "b"]), on="file")


@pytest.mark.parametrize("kind", [None, "zip", "gztar"])
def test_a_readme_is_not_taken_for_the_dataset_beside_it(tmp_path, read, kind):
    (folder := tmp_path / "dataset").mkdir()

    def files_read():
        return files_of(read(shutil.make_archive(folder, kind, folder) if kind else folder))

    (folder / "README.txt").write_text("Cite us.")
    (folder / "posts.csv").write_text("text\nOne.\n")
    with pytest.raises((InputError, FileNotFoundError), match="apart from any README"):
        files_read()
    (folder / "part-0.gz").write_bytes(gzip.compress(b"One."))
    assert files_read() == ["part-0.gz"]


def test_a_default_id_does_not_clash_with_one_that_a_gap_made_a_float(splitter):
    table = pd.DataFrame({"id": [7, None, 2], "text": ["One.", "Two.", "Three."]})
    assert Corpus.from_table(table, pipeline=splitter, parser=None).documents["id"].tolist() == [
        "7",
        "8",
        "2",
    ]


def test_files_may_spell_the_column_of_ids_differently(tmp_path, splitter):
    (tmp_path / "a.csv").write_text("id,text\nx,One.\n")
    (tmp_path / "b.csv").write_text("ID,text\ny,Two.\n")
    assert Corpus.from_table(tmp_path, pipeline=splitter, parser=None).documents["id"].tolist() == ["x", "y"]


def test_a_packed_treebank_and_a_record_without_text_are_refused_with_a_remedy(folder, read):
    with pytest.raises(InputError, match="Unpack it"):
        Corpus.from_conllu(shutil.make_archive(folder, "zip", folder))
    (folder / "b.jsonl").write_text('{"text": null}\n')
    with pytest.raises(InputError, match=r"b\.jsonl:1: .*from_table"):
        read(folder)
