import bz2
import gzip
import lzma
import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from syntactic_w2v.corpus import Corpus, open_corpus, pieces
from syntactic_w2v.corpus.parts import assemble, part_info, read_part
from syntactic_w2v.errors import InputError
from tests.systems import WINDOWS, needs_fifo

from .samples import RICH, forms, from_conllu_bytes, random_treebank, tree

TEXT = random_treebank(60)
SENTENCES = [sentence + "\n\n" for sentence in TEXT.split("\n\n")[:-1]]
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".GZ": gzip.compress}


def spread(folder, suffixes):
    """TEXT over one file for each suffix."""
    folder.mkdir()
    step = -(-len(SENTENCES) // len(suffixes))
    for n, suffix in enumerate(suffixes):
        data = "".join(SENTENCES[n * step : (n + 1) * step]).encode()
        (folder / f"{n:02}.conllu{suffix}").write_bytes(PACKERS[suffix](data))
    return folder


@pytest.mark.usefixtures("small_sizes")
@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize(
    "suffixes", [[""], [".xz"], list(PACKERS), [""] * 50], ids=["plain", "xz", "all", "tiny"]
)
def test_files_and_workers_leave_no_trace(tmp_path, written, suffixes, workers):
    corpus = Corpus.from_conllu(spread(tmp_path / "in", suffixes), workers=workers)
    assert written(corpus) == TEXT
    assert corpus.fingerprint == from_conllu_bytes([TEXT.encode()]).fingerprint


def test_ids_follow_first_occurrence(read):
    assert read(RICH).strings("form") == [
        "Léa",
        "veut",
        "tout",
        "voir",
        "Au",
        "À",
        "le",
        "marché",
        "10 000",
        "#",
        "_",
    ]


def test_any_change_of_content_changes_the_fingerprint(read):
    changes = [("", ""), ("veut", "peut"), ("ARG1", "ARG2"), ("first", "other"), ("\t1\tdep", "\t0\tdep")]
    assert len({read(RICH.replace(*change)).fingerprint for change in changes}) == len(changes)


def test_paths_globs_folders_and_lists(tmp_path):
    folder = tmp_path / "a[1]"
    for name in ["b.conllu", "a.CONLLU", "deep/c.conll", ".hidden/d.conllu", "._e.conllu", "notes.txt"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(tree(0, form=name))

    def names(source):
        return [form for (form,) in forms(Corpus.from_conllu(source))]

    assert names(folder) == ["a.CONLLU", "b.conllu", "deep/c.conll"]
    assert names(f"{tmp_path}/**/*.conll*") == ["a.CONLLU"] * WINDOWS + ["b.conllu", "deep/c.conll"]
    assert names([folder / "notes.txt", str(folder / "deep")]) == ["notes.txt", "deep/c.conll"]
    assert names([folder / "b.conllu"] * 10) == ["b.conllu"] * 10


def test_sources_that_name_nothing(tmp_path, read):
    read(RICH, out=tmp_path / "saved")
    (tmp_path / "empty").mkdir()
    for source, error, message in [
        (tmp_path / "*.xz", FileNotFoundError, "No file or folder matches"),
        (tmp_path / "empty", FileNotFoundError, r"holds no \.conllu"),
        (tmp_path / "saved", InputError, r"Corpus\.load"),
        (RICH, FileNotFoundError, "is not a path"),
        ("", FileNotFoundError, "is not a path"),
        ([], ValueError, "empty"),
        (None, TypeError, "Expected a path"),
        ([["a", "b"]], TypeError, "Expected a path"),
    ]:
        with pytest.raises(error, match=message):
            Corpus.from_conllu(source)
    with pytest.raises(ValueError, match="Did you mean 'skip'"):
        read(RICH, on_error="skipp")
    with pytest.raises(ValueError, match="workers must be at least 1"):
        read(RICH, workers=0)


@pytest.mark.usefixtures("small_sizes")
@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("n_files", [1, 2])
def test_the_first_fault_is_reported_with_its_line_in_the_whole_file(tmp_path, suffix, n_files):
    path = tmp_path / f"late.conllu{suffix}"
    path.write_bytes(PACKERS[suffix]((TEXT + tree(0, 9) + TEXT + tree(1)).encode()))
    with pytest.raises(InputError, match="HEAD 9") as caught:
        Corpus.from_conllu([path] * n_files, workers=3, out=tmp_path / "out")
    assert (caught.value.path, caught.value.line) == (str(path), TEXT.count("\n") + 2)
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("n_files", [1, 2])
def test_a_truncated_download_is_an_error_even_when_skipping(tmp_path, n_files):
    path = tmp_path / "cut.conllu.xz"
    path.write_bytes(lzma.compress(TEXT.encode())[:-40])
    with pytest.raises(InputError, match=r"cut\.conllu\.xz: Cannot decompress"):
        Corpus.from_conllu([path] * n_files, on_error="skip")


@pytest.mark.usefixtures("small_sizes")
def test_a_file_without_blank_lines_is_not_read_into_memory(read, monkeypatch):
    monkeypatch.setattr(pieces, "MAX_SENTENCE_BYTES", 1 << 20)
    with pytest.raises(InputError, match="Over 1 MB pass without a blank line"):
        read("a line of text\n" * 80_000)


@pytest.mark.usefixtures("small_sizes")
@needs_fifo
def test_a_pipe(tmp_path, written):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TEXT.encode()], daemon=True).start()
    assert written(Corpus.from_conllu(pipe)) == TEXT


@pytest.mark.usefixtures("small_sizes")
def test_worker_processes_give_the_same_corpus_and_errors(tmp_path, monkeypatch, read):
    spread(tmp_path / "in", ["", ".gz", ""])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(os.getcwd).result() != str(tmp_path)
        monkeypatch.chdir(tmp_path)
        corpus = Corpus.from_conllu("in", out="out", executor=pool)
        assert corpus.fingerprint == read(TEXT).fingerprint
        assert pool.submit(len, corpus).result() == len(SENTENCES)
        with pytest.raises(InputError, match=f":{len(TEXT.splitlines()) + 1}: .*cycle"):
            read(TEXT + tree(1), out="out", executor=pool)
        with pytest.raises(ValueError, match="give `out`"):
            Corpus.from_conllu("in", executor=pool)


@pytest.mark.usefixtures("small_sizes")
def test_a_task_that_runs_twice_counts_once(tmp_path, read, written):
    class Retrying(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            function(*arguments)
            return super().submit(function, *arguments)

    with Retrying(2) as pool:
        assert written(read(TEXT, out=tmp_path / "out", executor=pool)) == TEXT


def test_a_parsers_parts_assemble_in_order(tmp_path, written):
    chunks = [RICH, "", TEXT]
    paths = [
        read_part(text.encode(), "parsed").save(tmp_path / "out/.parts" / str(n), {"n": n})
        for n, text in enumerate(chunks)
    ]
    assert part_info(paths[0]) == {"n": 0, "n_sentences": 3, "n_words": 10, "n_skipped": 0}
    assert written(Corpus(assemble(paths, tmp_path / "out"))) == RICH + TEXT
    assert all(path.exists() for path in paths)


def test_open_corpus_takes_whatever_a_model_does(tmp_path, read):
    corpus = read(RICH, out=tmp_path / "saved")
    assert open_corpus(corpus) is corpus
    for source in [tmp_path / "saved", str(tmp_path / "*.conllu"), [tmp_path / "in.conllu"], tmp_path]:
        assert open_corpus(source).fingerprint == corpus.fingerprint
    assert forms(open_corpus(iter([["a", "b"]]))) == [["a", "b"]]
    with pytest.raises(TypeError, match="Expected a Corpus, a path or lists of tokens; got 3"):
        open_corpus(3)


def test_the_compile_command(tmp_path, run_command):
    (tmp_path / "in.conllu").write_text(RICH + tree(5), "utf-8")
    stopped = run_command("compile", tmp_path / "in.conllu", "-o", tmp_path / "out")
    assert stopped.returncode == 1
    assert "in.conllu:19: HEAD 5 is outside this sentence of 1 word. Pass --on-error skip" in stopped.stderr
    done = run_command("compile", tmp_path / "*.conllu", "-o", tmp_path / "out", "--on-error", "skip")
    assert done.stderr.startswith("Warning: Skipped 1 faulty sentence.")
    assert "sentences 3 words 10 sentences skipped 1" in " ".join(done.stdout.split())
    assert Corpus.load(tmp_path / "out").n_skipped == 1
