import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from syntactic_w2v import FormatError, SyntacticWord2Vec
from syntactic_w2v.models.word2vec.checkpoints import Checkpoint
from syntactic_w2v.models.word2vec.run import TrainingRun
from syntactic_w2v.models.word2vec.saving import FORMAT
from syntactic_w2v.storage import load_archive
from tests.conftest import ROOT
from tests.systems import HAS_LINKS, KILL, KILLED

from .small import ALL_MODES, SMALL, On, assert_same, small

SAVED = ROOT / "tests" / "saved"
RUN = {"epochs": 3, "chunk_size": 2000, "sample": 0}


class Stopped(Exception):
    pass


def stop_at_write(monkeypatch, number):
    """Make the run fail just after this checkpoint is written."""
    write, written = Checkpoint.write, []

    def write_then_stop(*arguments, **options):
        write(*arguments, **options)
        written.append(None)
        if len(written) == number:
            raise Stopped

    monkeypatch.setattr(Checkpoint, "write", write_then_stop)


def test_a_run_killed_with_sigkill_resumes_to_the_same_bits(treebank, tmp_path):
    treebank.save(tmp_path / "corpus")
    path, options = tmp_path / "run", SMALL | RUN | {"epochs": 20, "blocks": 4, "workers": 2}
    script = f"""
import sys, time
from gensim.models.callbacks import CallbackAny2Vec
from syntactic_w2v import SyntacticWord2Vec
class Waiting(CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if len(model.losses) == 2:
            print(flush=True)
        if len(model.losses) == 19:
            time.sleep(60)
SyntacticWord2Vec(sys.argv[1], checkpoint=sys.argv[2], checkpoint_every=0, callbacks=[Waiting()], **{options})
"""
    command = [sys.executable, "-c", script, tmp_path / "corpus", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.02)
        os.kill(child.pid, KILL)
    assert child.returncode == KILLED
    begun = []
    resumed = small(
        treebank, checkpoint=path, callbacks=[On("epoch_begin", begun.append)], **options | {"workers": 3}
    )
    assert 0 < len(begun) < 20
    assert_same(resumed, small(treebank, **options))
    assert sorted(os.listdir(tmp_path)) == ["corpus", "run"]


@pytest.mark.parametrize("mode", ALL_MODES)
def test_a_run_stopped_again_and_again_ends_with_the_same_bits(treebank, tmp_path, monkeypatch, mode):
    options, places = RUN | ALL_MODES[mode] | {"batch_words": 5}, []
    while True:
        with monkeypatch.context() as patch:
            stop_at_write(patch, 2)
            try:
                model = small(treebank, checkpoint=tmp_path / "run", checkpoint_every=0, **options)
                break
            except Stopped:
                places.append(load_archive(tmp_path / "run", FORMAT)[0]["checkpoint"]["place"])
    assert len({place["slices"] for place in places}) > 1
    expected = small(treebank, **options)
    assert_same(model, expected)
    assert model.get_latest_training_loss() == expected.get_latest_training_loss()


def test_what_callbacks_changed_before_the_stop_is_restored(treebank, tmp_path):
    def change(model):
        model.alpha /= 2
        model.window, model.negative, model.running_training_loss = model.window + 1, model.negative + 1, 0
        model.wv.vectors *= 2

    def stop(model):
        raise Stopped

    changes, run = [On("epoch_begin", change), On("epoch_end", change)], RUN | {"context": "window"}
    model, expected = small(**run), small(treebank, callbacks=changes, **run)
    model.build_vocab(treebank)
    with pytest.raises(Stopped):
        model.train(checkpoint=tmp_path / "run", callbacks=[*changes, On("epoch_begin", stop, 2)])
    shutil.copy(tmp_path / "run", tmp_path / "copy")
    assert_same(small(treebank, checkpoint=tmp_path / "copy", callbacks=changes, **run), expected)
    model.train(checkpoint=tmp_path / "run", callbacks=changes)
    assert_same(model, expected)


@pytest.mark.parametrize("reports", [1, 5])
def test_after_ctrl_c_the_same_call_on_the_same_model_resumes(treebank, tmp_path, monkeypatch, reports):
    """The first report comes long before a checkpoint is due."""
    record, seen = TrainingRun._record, []

    def interrupted(*arguments):
        record(*arguments)
        seen.append(None)
        if len(seen) in (reports, reports + 3):
            raise KeyboardInterrupt

    model, expected = small(**RUN), small(treebank, **RUN)
    model.build_vocab(treebank)
    monkeypatch.setattr(TrainingRun, "_record", interrupted)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            model.train(treebank, checkpoint=tmp_path / "run")
    model.train(treebank, checkpoint=tmp_path / "run")
    assert_same(model, expected)
    with pytest.raises(ValueError, match="another training"):  # That one has finished.
        model.train(treebank, checkpoint=tmp_path / "run")


@pytest.mark.parametrize("mode", ["skip-gram", "subwords"])
def test_a_run_without_a_seed_resumes_with_the_one_that_it_drew(treebank, tmp_path, monkeypatch, mode):
    options = RUN | ALL_MODES[mode]
    stop_at_write(monkeypatch, 2)
    with pytest.raises(Stopped):
        small(treebank, seed=None, checkpoint=tmp_path / "run", **options)
    seed = SyntacticWord2Vec.load(tmp_path / "run").seed
    resumed = small(treebank, seed=None, checkpoint=tmp_path / "run", **options)
    assert resumed.seed == seed
    assert_same(resumed, small(treebank, seed=seed, **options))


def test_a_run_that_never_trained_leaves_nothing_in_the_way(treebank, tmp_path, monkeypatch):
    stop_at_write(monkeypatch, 1)
    with pytest.raises(Stopped):
        small(treebank, checkpoint=tmp_path / "run", alpha=9)
    assert_same(small(treebank, checkpoint=tmp_path / "run"), small(treebank))


def test_supplied_pairs_resume(tmp_path, monkeypatch):
    pairs = [(f"w{n % 31}", f"c{n % 17}") for n in range(9000)]
    stop_at_write(monkeypatch, 3)
    with pytest.raises(Stopped):
        small(pairs=pairs, checkpoint=tmp_path / "run", checkpoint_every=0, **RUN)
    assert_same(small(pairs=pairs, checkpoint=tmp_path / "run", **RUN), small(pairs=pairs, **RUN))


def test_a_finished_run_is_not_trained_again_and_its_checkpoint_is_a_model(treebank, tmp_path):
    first = small(treebank, checkpoint=tmp_path / "run")
    assert_same(small(treebank, checkpoint=tmp_path / "run"), first)
    np.testing.assert_array_equal(SyntacticWord2Vec.load(tmp_path / "run").wv.vectors, first.wv.vectors)


def test_another_runs_file_is_never_resumed_or_replaced(treebank, tmp_path):
    small(treebank, checkpoint=tmp_path / "run").save(tmp_path / "model")
    before = (tmp_path / "run").read_bytes()
    for data, options, named in (
        (treebank, {"alpha": 0.1}, "alpha"),
        (treebank.sample(200, seed=0), {}, "data"),
    ):
        with pytest.raises(ValueError, match=f"another training, which differs in: .*{named}"):
            small(data, checkpoint=tmp_path / "run", **options)
    assert (tmp_path / "run").read_bytes() == before
    with pytest.raises(FormatError, match="a finished model, not a checkpoint"):
        small(treebank, checkpoint=tmp_path / "model")
    (tmp_path / "run").write_bytes(before[:-9])
    with pytest.raises(FormatError, match="truncated"):
        small(treebank, checkpoint=tmp_path / "run")


def test_two_live_runs_cannot_share_a_checkpoint(treebank, tmp_path):
    if HAS_LINKS:
        (tmp_path / "link").symlink_to(tmp_path / "run")

    def start_again(model):
        for name in ["run", "link"] if HAS_LINKS else ["run"]:
            with pytest.raises(FileExistsError, match="Another training is using the checkpoint"):
                small(treebank, checkpoint=tmp_path / name)

    first = small(treebank, checkpoint=tmp_path / "run", callbacks=[On("epoch_begin", start_again)])
    assert_same(small(treebank, checkpoint=tmp_path / "run"), first)


def test_a_released_checkpoint_is_not_resumed_and_the_advice_works(tmp_path):
    path, text = Path(shutil.copy(SAVED / "word2vec-1-midway.checkpoint", tmp_path)), [list("abcb")] * 20
    before = path.read_bytes()
    with pytest.raises(ValueError, match="another training kernel") as caught:
        small(text, vector_size=2, epochs=4, sample=0, checkpoint=path)
    assert path.read_bytes() == before
    epochs, rate = re.search(r"epochs=(\d+), start_alpha=([\d.]+)\)", str(caught.value)).groups()
    assert (int(epochs), float(rate)) == (3, pytest.approx(0.025 - 0.0249 / 4))
    assert SyntacticWord2Vec.load(path).train(text, epochs=int(epochs), start_alpha=float(rate))[0] > 0


def test_a_checkpoint_that_cannot_be_written_is_found_before_the_corpus_is_read(tmp_path):
    with pytest.raises(IsADirectoryError):
        small(iter(pytest.fail, None), checkpoint=tmp_path)


@pytest.mark.parametrize("mode", ["skip-gram", "cbow-both", "subwords"])
def test_ctrl_c_returns_within_a_second_and_leaves_a_usable_model(treebank, tmp_path, mode, ctrl_c):
    """One chunk of this run takes seconds, so the threads must stop inside it."""
    sent = []

    def interrupt():
        sent.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    timer = threading.Timer(0.15, interrupt)
    heavy = {
        "context": "100 * dep2h",
        "vector_size": 1001,
        "negative": 10_000,
        "sample": 0,
        "chunk_size": 10**7,
    }
    heavy |= {"alpha": 1e-6, "min_alpha": 0, "epochs": 1000}
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            small(
                treebank,
                workers=2,
                callbacks=[On("epoch_begin", lambda _: timer.start(), epoch=0)],
                **heavy,
                **ALL_MODES[mode],
            )
    finally:
        timer.cancel()
    assert time.monotonic() - sent[0] < 1
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("syntactic-w2v")]
    model = caught.value.model
    assert model.wv.vectors.flags.c_contiguous
    assert np.isfinite(model.wv.most_similar("the")[0][1])
    model.save(tmp_path / "model")
    model.negative, model.context = 1, "head"
    assert model.train(treebank, epochs=1)[0] > 0
