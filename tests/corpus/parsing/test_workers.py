import os
import pickle
import shutil
import sys
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner

from syntactic_w2v import Corpus
from syntactic_w2v.cli import main
from syntactic_w2v.corpus.parsing import memory
from syntactic_w2v.corpus.parsing import options as parse_options
from syntactic_w2v.corpus.parsing.spacy_parser import SpacyParser
from syntactic_w2v.corpus.parsing.workers import local_workers
from tests.corpus.parsing.grammar import make_texts
from tests.corpus.parsing.views import finished_shards, stalled_parse, wait_until
from tests.systems import KILL

TEXTS = make_texts(12)


class Inline(Executor):
    """Pickles each task as for another machine, runs it at once through `run(call)`, and keeps the result."""

    def __init__(self, run):
        self.run, self.results = run, []

    def submit(self, function, /, *arguments):
        function, arguments = pickle.loads(pickle.dumps((function, arguments)))
        self.results.append(self.run(lambda: function(*arguments)))
        future = Future()
        future.set_result(self.results[-1])
        return future


@pytest.fixture(scope="module")
def expected(pipeline):
    return Corpus.from_text(TEXTS, pipeline=pipeline, shard_size=200, workers=1).fingerprint


@pytest.fixture
def parse(stanza_dir, tmp_path):
    return lambda **options: Corpus.from_text(
        TEXTS, **{"model_dir": stanza_dir, "out": tmp_path / "out", "shard_size": 200, **options}
    )


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_killed_with_two_workers_and_resumed_with_one_it_gives_the_same_corpus(
    stanza_dir, pipeline, tmp_path
):
    texts, out = make_texts(40), tmp_path / "out"
    (tmp_path / "in.txt").write_text("\n\n".join(texts))
    options = ["--out", str(out), "--model-dir", str(stanza_dir), "--shard-size", "300"]
    with stalled_parse(texts, out, stanza_dir, "workers=2", n_shards=5) as run:
        children = psutil.Process(run.pid).children(recursive=True)
        rival = CliRunner().invoke(main, ["parse", str(tmp_path / "in.txt"), *options])
    assert "Another process is parsing into" in rival.stderr
    assert len(children) >= 2
    wait_until(lambda: not any(map(is_alive, children)))

    resumed = CliRunner().invoke(main, ["parse", str(tmp_path / "in.txt"), *options, "--workers", "1"])
    assert resumed.exit_code == 0, resumed.output
    whole = Corpus.from_text(texts, pipeline=pipeline, shard_size=300, workers=1)
    assert Corpus.load(out).fingerprint == whole.fingerprint
    assert [path.name for path in (out / ".parts").iterdir()] == ["parsing.json"]


def test_worker_processes_get_a_copy_of_the_users_pipeline_and_load_it_once(
    make_pipeline, expected, tmp_path
):
    class Witness:
        def __reduce__(self):
            return note_load, ()

    def note_load():
        with (tmp_path / "loads").open("a") as log:
            print(os.getpid(), file=log)

    pipeline = make_pipeline()
    pipeline.witness = Witness()
    assert Corpus.from_text(TEXTS, pipeline=pipeline, shard_size=200, workers=2).fingerprint == expected
    loads = (tmp_path / "loads").read_text().split()
    assert 1 <= len(loads) == len(set(loads)) <= 2
    assert str(os.getpid()) not in loads


def test_a_workers_threads_share_one_parser(parse, expected, monkeypatch):
    loads, load = [], parse_options.LOADERS["stanza"]
    monkeypatch.setitem(
        parse_options.LOADERS, "stanza", lambda *arguments: loads.append(1) or load(*arguments)
    )
    with ThreadPoolExecutor(3) as executor:
        assert parse(executor=executor).fingerprint == expected
    assert len(loads) == 1


def test_a_spacy_pipeline_reaches_an_executor(nlp, parse):
    options = {"pipeline": nlp, "model_dir": None}
    executor = Inline(lambda call: call())
    assert parse(executor=executor, **options).fingerprint == parse(out=None, **options).fingerprint


def test_a_task_returns_a_path_and_may_run_twice(parse, expected, tmp_path):
    executor = Inline(lambda call: call() and call())
    assert parse(executor=executor).fingerprint == expected
    paths = executor.results[1:]
    assert len(paths) > 3
    assert all(isinstance(path, Path) and path.is_relative_to(tmp_path / "out") for path in paths)


def test_few_tasks_are_in_flight(pipeline, tmp_path, monkeypatch):
    monkeypatch.setattr("syntactic_w2v.corpus.parsing.workers._IN_FLIGHT", 2)
    ahead = []

    def texts():
        for number, text in enumerate(TEXTS):
            ahead.append(number - len(finished_shards(tmp_path)))
            yield text

    with ThreadPoolExecutor(1) as executor:
        Corpus.from_text(texts(), pipeline=pipeline, out=tmp_path, shard_size=1, executor=executor)
    assert max(ahead) <= 2


def test_a_worker_with_other_models_is_refused(parse, monkeypatch, nlp, tmp_path):
    def restart_with_spacy(call):
        result = call()
        monkeypatch.setattr("syntactic_w2v.corpus.parsing.workers._loaded", {})
        monkeypatch.setitem(parse_options.LOADERS, "stanza", lambda *_: SpacyParser(nlp, False))
        return result

    with pytest.raises(ValueError, match="has another pipeline than this parse began with"):
        parse(executor=Inline(restart_with_spacy))
    assert not finished_shards(tmp_path / "out")


def test_a_worker_that_cannot_see_the_folder_says_so(parse, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"cannot see .*out"):
        parse(executor=Inline(lambda call: shutil.rmtree(tmp_path / "out") or call()))


def test_an_executor_needs_a_shared_folder(parse):
    with pytest.raises(ValueError, match="needs out"):
        parse(executor=Inline(None), out=None)


def test_a_pipeline_that_cannot_be_copied_says_what_to_do(make_pipeline, parse):
    pipeline = make_pipeline()
    pipeline.source = (text for text in TEXTS)
    with pytest.raises(TypeError, match=r"cannot be copied to workers.*workers=1"):
        parse(pipeline=pipeline, model_dir=None, workers=2)


def test_a_local_worker_may_grow_and_its_death_is_an_error_and_not_a_hang():
    def leak_limit():
        return sys.modules["loky.process_executor"]._MAX_MEMORY_LEAK_SIZE

    with pytest.raises(ChildProcessError, match="fewer workers"), local_workers(1) as pool:  # noqa: PT012
        assert pool.submit(leak_limit).result() > 1e12
        pool.submit(lambda: os.kill(os.getpid(), KILL)).result()


@pytest.mark.parametrize(
    ("cores", "threads", "fitting", "started"),
    [(7, 1, 99, [7]), (7, 2, 99, [3]), (1, 1, 99, []), (7, 1, 2.9, [2]), (7, 1, 0.5, [])],
)
def test_by_default_there_are_as_many_workers_as_there_are_cores_and_memory_for(
    cores, threads, fitting, started, nlp, monkeypatch
):
    counts = []
    monkeypatch.setattr("loky.cpu_count", lambda: cores)
    monkeypatch.setattr(
        "syntactic_w2v.corpus.parsing.workers.local_workers",
        lambda n: counts.append(n) or ThreadPoolExecutor(1),
    )
    parser = SpacyParser(nlp, False)
    parser.worth_processes = 100
    free = SimpleNamespace(available=int(fitting * parser.worker_bytes))
    monkeypatch.setattr("psutil.virtual_memory", lambda: free)
    monkeypatch.setattr(memory, "_left_under_limits", list)
    monkeypatch.setattr(parse_options, "LOADERS", {"spacy": lambda *_: parser})
    Corpus.from_text(TEXTS, parser="spacy", shard_size=1, threads=threads)
    assert counts == started


def test_free_memory_is_within_the_limit_of_a_job_on_a_cluster(tmp_path, monkeypatch):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "own").write_text("0::/job/step\n")
    (tmp_path / "job/step/memory.max").write_text("max\n")
    (tmp_path / "job/memory.max").write_text("5000\n")
    (tmp_path / "job/memory.stat").write_text("anon 1200\nfile 3000\n")
    monkeypatch.setattr(memory, "_OWN_GROUP", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.free_memory() == 3800
    (tmp_path / "own").unlink()
    assert memory.free_memory() > 5000
