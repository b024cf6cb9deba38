"""Every stage on one cluster of real worker processes, beside the same stage without it."""

import os
import shutil
import subprocess
import sys
import types
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import combinations, permutations

import numpy as np
import psutil
import pytest
from click.testing import CliRunner

from syntactic_w2v import Arcs, Corpus, InputError, Pairs, run_study
from syntactic_w2v.cli import main
from syntactic_w2v.corpus import compiler, pieces
from syntactic_w2v.corpus.parsing import read_summary
from syntactic_w2v.pairs import counting
from syntactic_w2v.pairs.extraction import counting as census
from syntactic_w2v.pairs.extraction import reader
from syntactic_w2v.study import search_contexts
from tests.cluster.conftest import joined_worker
from tests.conftest import ROOT
from tests.corpus.parsing.grammar import make_texts
from tests.corpus.parsing.views import finished_shards, stalled_parse, wait_until
from tests.systems import KILL

TEXTS = make_texts(40)


@pytest.fixture
def many_tasks(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 40_000)
    monkeypatch.setattr(compiler, "PIECE_BYTES", 40_000)
    monkeypatch.setattr(reader, "_BATCH_WORDS", (500, 500))
    monkeypatch.setattr(census, "_TASK_WORDS", 1000)
    monkeypatch.setattr(census, "_WORDS_PER_KEY", 0)
    monkeypatch.setattr(counting, "_RUN_PAIRS", 8000)


@pytest.fixture
def submitted(executor, monkeypatch):
    """The futures of the tasks that this process gives the cluster."""
    futures, submit = [], executor._submit
    monkeypatch.setattr(
        executor, "_submit", lambda call, **options: futures.append(submit(call, **options)) or futures[-1]
    )
    return futures


@pytest.fixture(scope="module")
def parsed(pipeline):
    return Corpus.from_text(TEXTS, pipeline=pipeline, shard_size=300, workers=1)


def same_counts(pairs, others, **running):
    return pairs.source.fingerprint == others.source.fingerprint and (
        (pairs.counts(**running) != others.counts()).nnz == 0
    )


def questions(treebank):
    """Analogies between a word's lemma and its form."""
    words = [word for sentence in Corpus.load(treebank) for word in sentence]
    pairs = Counter((word.lemma, word.form) for word in words if word.form.lower() != word.lemma.lower())
    return {"forms": [(*a, *b) for (a, _), (b, _) in permutations(pairs.most_common(12), 2)]}


def test_a_local_cluster_listens_on_loopback_only(executor):
    workers = [psutil.Process(pid) for pid in executor.client.run(os.getpid).values()]
    for process in [psutil.Process(), *workers]:
        listening = [each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"]
        assert set(listening) == {"127.0.0.1"}


@pytest.mark.usefixtures("many_tasks")
def test_compiling_gives_the_same_corpus_and_errors(executor, submitted, treebank, tmp_path):
    corpus, text = Corpus.load(treebank), tmp_path / "in.conllu"
    corpus.to_conllu(text)
    assert Corpus.from_conllu(text, out=tmp_path / "out", executor=executor).fingerprint == corpus.fingerprint
    assert len(submitted) > 3
    line = len(text.read_text().splitlines()) + 1
    text.write_text(text.read_text() + "1\tloop\t_\t_\t_\t_\t1\tdep\t_\t_\n")
    with pytest.raises(InputError, match=rf"in\.conllu:{line}: .*cycle"):
        Corpus.from_conllu(text, out=tmp_path / "out", executor=executor)


@pytest.mark.usefixtures("many_tasks")
def test_counting_gives_the_same_counts_through_files(executor, submitted, treebank):
    corpus, context = Corpus.load(treebank), "0.3 * window + deps"
    spread = Pairs.from_corpus(corpus, context, executor=executor)
    assert same_counts(spread, Pairs.from_corpus(corpus, context), executor=executor)
    assert len(submitted) > 10
    results = [future.result() for future in submitted]
    paths = [path for result in results for path in (result if isinstance(result, list) else [result])]
    assert all(path.is_relative_to(treebank.parent) for path in paths)
    assert os.listdir(treebank.parent) == [treebank.name]


@pytest.mark.usefixtures("many_tasks")
def test_a_selection_is_counted_by_the_workers(executor, submitted, treebank):
    corpus = Corpus.load(treebank)
    selection = corpus.resample(1) + corpus.take([3, 0])
    spread = Pairs.from_corpus(selection, "deps", executor=executor)
    assert same_counts(spread, Pairs.from_corpus(selection, "deps"), executor=executor)
    assert len(submitted) > 3


def test_a_context_defined_in_a_script_reaches_the_workers(executor, treebank, tmp_path):
    (tmp_path / "script.py").write_text(f"""
import os
from pathlib import Path
from syntactic_w2v import Corpus, Pairs, register_context
from syntactic_w2v.cluster import DaskExecutor

STEP = 2

@register_context("second_next", per_sentence=True)
def second_next(sentence):
    Path({str(tmp_path)!r}, f"{{os.getpid()}}.pid").touch()
    return [(word, word + STEP) for word in range(len(sentence) - STEP)]

corpus = Corpus.load({str(treebank)!r})
with DaskExecutor({executor.client.scheduler.address!r}) as executor:
    pairs = Pairs.from_corpus(corpus, "second_next", min_count=1, keep_punct=True, executor=executor)
    print(int(pairs.counts(executor=executor).sum()))
""")
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    output = subprocess.check_output([sys.executable, tmp_path / "script.py"], env=environment)
    assert int(output) == sum(len(sentence) - 2 for sentence in Corpus.load(treebank))
    assert {int(path.stem) for path in tmp_path.glob("*.pid")} <= {*executor.client.run(os.getpid).values()}


def test_a_context_from_a_module_that_the_workers_lack_is_named(executor, treebank, monkeypatch):
    monkeypatch.setitem(sys.modules, "my_contexts", module := types.ModuleType("my_contexts"))
    exec("def nothing(batch): ...", vars(module))
    with pytest.raises(ModuleNotFoundError, match=r"worker on .* cannot import my_contexts\. Install it"):
        Pairs.from_corpus(Corpus.load(treebank), module.nothing, executor=executor)


def test_after_the_client_is_killed_only_the_missing_shards_are_parsed(
    executor, submitted, stanza_dir, parsed, tmp_path
):
    out, address = tmp_path / "out", executor.client.scheduler.address
    options = f"executor=DaskExecutor({address!r})"
    with stalled_parse(TEXTS[:20], out, stanza_dir, options, n_shards=3):
        pass
    wait_until(
        lambda: not any(executor.client.run(lambda dask_worker: len(dask_worker.state.tasks)).values())
    )
    finished = finished_shards(out)

    corpus = Corpus.from_text(TEXTS, model_dir=stanza_dir, out=out, shard_size=300, executor=executor)
    assert corpus.fingerprint == parsed.fingerprint
    numbers = [int(path.name[:7]) for path in [*finished, *(future.result() for future in submitted[1:])]]
    assert sorted(numbers) == list(range(len(numbers)))
    assert len(numbers) > len(finished)


def test_a_fast_run_gives_the_corpus_that_it_gives_here(executor, submitted, pipeline, tmp_path):
    texts, options = make_texts(60), {"pipeline": pipeline, "fast": 1000, "shard_size": 3000}
    corpus = Corpus.from_text(iter(texts), out=tmp_path / "out", executor=executor, **options)
    assert read_summary(tmp_path / "out").agreement is not None
    assert len(submitted) >= 5  # The teacher's two shards, and the fast parser's three.
    assert corpus.fingerprint == Corpus.from_text(texts, workers=1, **options).fingerprint


def test_a_worker_is_killed_while_parsing_and_each_loads_its_parser_once(
    executor, make_pipeline, parsed, tmp_path
):
    def note_load():
        with (tmp_path / "loads").open("a") as log:
            print(os.getpid(), file=log)

    class Witness:
        def __reduce__(self):
            return note_load, ()

    def texts():
        yield from TEXTS[:15]
        wait_until(lambda: finished_shards(tmp_path / "out"))
        pid = int((tmp_path / "loads").read_text().split()[0])
        psutil.Process(pid).suspend()  # So that it cannot finish what it is given before the kill.
        try:
            yield from TEXTS[15:30]
            wait_until(lambda: executor.client.processing()[addresses[pid]])
        finally:
            os.kill(pid, KILL)
        yield from TEXTS[30:]

    addresses = {pid: address for address, pid in executor.client.run(os.getpid).items()}
    pipeline = make_pipeline()
    pipeline.witness = Witness()
    corpus = Corpus.from_text(
        texts(), pipeline=pipeline, out=tmp_path / "out", shard_size=300, executor=executor
    )
    assert corpus.fingerprint == parsed.fingerprint
    summary = read_summary(tmp_path / "out")
    assert (summary.n_documents, summary.n_words) == (len(TEXTS), parsed.n_words)
    loads = (tmp_path / "loads").read_text().split()
    assert len(loads) == len(set(loads)) >= 2


def test_a_worker_is_killed_during_a_study_and_the_results_are_the_same(
    executor, submitted, treebank, tmp_path
):
    def next_word(batch):
        # Once training has begun, whoever takes the trap away dies in the middle of a run.
        if any(tmp_path.glob("spread/models/*")):
            with suppress(FileNotFoundError):
                (tmp_path / "trap").unlink()
                os.kill(os.getpid(), KILL)
        words = np.flatnonzero(batch.sentence[:-1] == batch.sentence[1:])
        return Arcs(words, words + 1)

    def study(name, **running):
        return run_study(
            Corpus.load(treebank), ["window", "deps", next_word], models=["skipgram", "svd"], seeds=[1, 2],
            out=tmp_path / name, analogies=questions(treebank), similarity=[], report=False, ensemble_size=1,
            vector_size=8, epochs=2, **running,
        )  # fmt: skip

    alone = study("alone")
    (tmp_path / "trap").touch()
    pids = set(executor.client.run(os.getpid).values())
    spread = study("spread", executor=executor)
    assert not all(map(psutil.pid_exists, pids))
    assert spread.to_dict() == alone.to_dict()
    assert (tmp_path / "spread/scores.csv").read_bytes() == (tmp_path / "alone/scores.csv").read_bytes()
    assert sorted(os.listdir(tmp_path / "spread/models")) == sorted(os.listdir(tmp_path / "alone/models"))
    assert len({future.result() for future in submitted}) == len(submitted) > 12


def test_a_search_tries_the_same_contexts_and_finds_the_same_one(executor, submitted, treebank, tmp_path):
    corpus = Corpus.load(treebank)
    words = Pairs.from_corpus(corpus, "window").words.keys[:20]
    ratings = [(a, b, len(a) * len(b) % 7) for a, b in combinations(words, 2)]
    search = partial(
        search_contexts, corpus, similarity={"made up": ratings}, max_trials=6, vector_size=8, epochs=1
    )
    assert search(executor=executor, out=tmp_path).to_dict() == search().to_dict()
    assert len(submitted) == 6


def test_the_commands_write_the_same_files(executor, treebank, tmp_path):
    def written(name, *options):
        corpus, pairs, vectors = (tmp_path / f"{name}.{kind}" for kind in ("corpus", "pairs", "txt"))
        for arguments in [
            ["compile", tmp_path / "in.conllu", "-o", corpus],
            ["pairs", corpus, "-o", pairs],
            ["train", corpus, "--vectors", vectors, "--vector-size", 8, "--epochs", 1],
        ]:
            before = len(executor.client.get_task_stream())
            result = CliRunner().invoke(main, [*map(str, arguments), *options])
            assert result.exit_code == 0, result.output
            assert (len(executor.client.get_task_stream()) > before) == bool(options)
        return pairs.read_bytes(), vectors.read_bytes()

    Corpus.load(treebank).to_conllu(tmp_path / "in.conllu")
    assert written("spread", "--scheduler", executor.client.scheduler.address) == written("alone")


def test_a_local_scheduler_ends_with_its_command(worked_path, tmp_path):
    def workers():
        return {
            child.pid for child in psutil.Process().children() if "spawn_main" in " ".join(child.cmdline())
        }

    before = workers()
    arguments = ["compile", worked_path, "-o", tmp_path / "out", "--scheduler", "local", "--workers", 1]
    assert CliRunner().invoke(main, list(map(str, arguments))).exit_code == 0
    assert Corpus.load(tmp_path / "out").n_words == 14
    assert workers() == before


def other_version(folder):
    (folder / "syntactic_w2v-9.9.dist-info").mkdir()
    (folder / "syntactic_w2v-9.9.dist-info/METADATA").write_text("Name: syntactic-w2v\nVersion: 9.9\n")


def other_code(folder):
    (folder / "syntactic_w2v").mkdir()
    for name in ["__init__.py", "__init__.pyi", "release.py"]:
        shutil.copy(ROOT / "syntactic_w2v" / name, folder / "syntactic_w2v")


def no_package(folder):
    (folder / "syntactic_w2v.py").write_text("raise ModuleNotFoundError")


@pytest.mark.parametrize(
    ("install", "message"),
    [(other_version, "has syntactic-w2v 9.9"), (other_code, "and the client has"), (no_package, "lacks")],
)
def test_a_worker_with_another_release_stops_the_job_before_any_task(executor, tmp_path, install, message):
    install(tmp_path)
    (text := tmp_path / "in.txt").write_text(TEXTS[0])
    arguments = ["parse", text, "-o", tmp_path / "out", "--scheduler", executor.client.scheduler.address]
    with joined_worker(executor.client, tmp_path):
        result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.stderr.startswith("Error: The worker on")
    assert message in result.stderr
    assert "Install one version everywhere" in result.stderr


def test_a_worker_with_its_own_disk_at_the_shared_path_stops_the_job_before_any_task(
    executor, submitted, worked_path, tmp_path
):
    (shared := tmp_path / "shared").mkdir()
    hiding = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', str(shared)]
    if not shutil.which("unshare") or subprocess.call([*hiding, "true"]):
        pytest.skip("this system does not let a process have its own mounts")
    with (
        joined_worker(executor.client, tmp_path, prefix=hiding),
        pytest.raises(FileNotFoundError, match=r"worker on .* cannot see .*shared/out.*all workers share"),
    ):
        Corpus.from_conllu(worked_path, out=shared / "out", executor=executor)
    assert not submitted
