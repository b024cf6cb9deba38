"""The loss, and the progress bar."""

import math
import sys
import warnings
from types import ModuleType

import numpy as np
import pytest

from .small import ALL_MODES, On, small


@pytest.mark.parametrize("mode", ALL_MODES)
def test_each_epoch_has_a_loss_and_it_falls(treebank, mode):
    losses = small(treebank, epochs=4, sample=0, alpha=0.05, **ALL_MODES[mode]).losses
    assert len(losses) == 4
    assert losses[0] > losses[1] > losses[3] > 0


def test_an_untrained_pair_loses_log_2_for_itself_and_for_each_negative(treebank):
    model = small(treebank, context="deps", negative=3, alpha=1e-9, min_alpha=0, sample=0)
    assert model.losses == pytest.approx([4 * math.log(2)] * 2, rel=0.02)


def test_gensims_running_loss_is_the_sum_over_one_call(treebank):
    running, model = [], small(sample=0, context="head")
    model.build_vocab(treebank)
    for _ in range(2):
        watch = On("epoch_end", lambda model: running.append(model.get_latest_training_loss()))
        n_pairs, _ = model.train(compute_loss=True, callbacks=[watch])
        assert running[-2:] == pytest.approx(np.cumsum(model.losses[-2:]) * n_pairs / 2)


@pytest.mark.parametrize("sg", [0, 1])
def test_a_run_that_learns_nothing_says_so_and_its_advice_works(treebank, sg):
    with pytest.warns(RuntimeWarning, match="learned almost nothing.*epochs=50 and sample=0") as caught:
        small(treebank, context="deps", sg=sg, alpha=0.025, negative=5, sample=1e-3)
    assert caught[0].filename.endswith("small.py")
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        small(treebank, context="deps", sg=sg, alpha=0.025, negative=5, epochs=50, sample=0)


@pytest.mark.filterwarnings("error", "ignore:.*(almost nothing|collapsed)", "ignore:.*no pair")
@pytest.mark.parametrize(
    ("where", "progress", "shown"),
    [
        ("log", None, False),
        ("log", True, True),
        ("terminal", None, True),
        ("notebook", None, True),
        ("terminal", False, False),
    ],
)
def test_the_bar_shows_in_terminals_and_notebooks(treebank, capsys, monkeypatch, where, progress, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: where == "terminal")
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    if where == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    model = small(treebank, epochs=3, chunk_size=300, progress=progress)
    drawn = capsys.readouterr().err.split("\r")[-1]
    assert drawn.startswith("Training: 100%") if shown else not drawn
    assert (f"loss {model.losses[-1]:.4f}" in drawn) == shown
