"""The benchmarks still run and report. No time is asserted."""

import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.__main__ import main
from benchmarks.cores import Pool, critical_path
from benchmarks.suite import SUITE
from tests.conftest import ROOT

NEED_A_PEER = {
    "builds",
    "cleaning",
    "brown-first-file",
    "parsing-spacy",
    "parsing-stanza",
    "dask-parsing",
    "fast-parser",
}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read Linux's memory figures")


def run_suite(out, *arguments):
    command = [sys.executable, "-m", "benchmarks", "--out", out, *arguments]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert out.exists(), run.stderr
    return run, json.loads(out.read_text())["benchmarks"]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    run, outcomes = run_suite(tmp_path_factory.mktemp("benchmarks") / "new" / "small.json", "--small")
    assert run.returncode == 0, run.stderr
    return run, outcomes


@pytest.mark.parametrize("name", [name for name in SUITE if name not in NEED_A_PEER])
def test_the_small_size_gives_figures_and_names_the_machine(small, name):
    figures = small[1][name]["figures"]
    assert figures["machine"]["cores"] >= 1
    assert len(figures) > 1


def test_what_is_absent_is_skipped_and_named(small):
    run, outcomes = small
    assert {name for name, each in outcomes.items() if "skipped" in each} == NEED_A_PEER
    assert outcomes["parsing-spacy"] == {"skipped": "it needs --spacy"}
    assert outcomes["glove"]["figures"]["Stanford"].startswith("skipped")
    assert "Stanford skipped: --stanford" in run.stderr


def test_both_sides_did_the_same_work(small):
    figures = {name: each.get("figures") for name, each in small[1].items()}
    ours, theirs = figures["analogies"]["ours"], figures["analogies"]["gensim"]
    assert ours["answerable"] == theirs["answerable"] > 0
    assert figures["training"]["variants"]["same bits on 1, 2 and 4 workers"]
    assert figures["dask-study"]["same result"]
    assert figures["memory"]["10x"]["words"] == 10 * figures["memory"]["1x"]["words"]
    assert figures["scale"]["compile"]["whole"]["words"] == 100_000


def test_a_failure_is_recorded_and_the_rest_still_run(tmp_path, worked_path):
    empty = tmp_path / "empty.conllu"
    empty.touch()
    chosen = ["--only", "roles", "--only", "reading", "--propbank", empty]
    run, outcomes = run_suite(tmp_path / "out.json", worked_path, *chosen)
    assert run.returncode == 1
    assert "These failed: roles." in run.stderr
    assert "empty.conllu" in outcomes["roles"]["failed"]
    assert outcomes["reading"]["figures"]["words"] == 14


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "either DATA or --small"), (["a", "--small"], "either DATA or --small"), (["absent/"], "absent")],
)
def test_data_that_is_missing_is_refused_at_once(tmp_path, arguments, message):
    result = CliRunner().invoke(main, [*arguments, "--out", str(tmp_path / "out.json")])
    assert result.exit_code != 0
    assert message in result.output
    assert not (tmp_path / "out.json").exists()


def test_every_benchmark_is_in_the_suite_and_the_manual():
    programs = {path.stem for path in ROOT.glob("benchmarks/[a-z]*.py") if "report(" in path.read_text()}
    assert programs - {"measure"} == {benchmark.module for benchmark in SUITE.values()}
    page = (ROOT / "docs" / "benchmarks.md").read_text(encoding="utf-8")
    assert [name for name in SUITE if f"`{name}`" not in page] == []


def test_the_critical_path_by_hand():
    # The heavy cell of round 0 holds up its row's next cell, and that one holds up its column's.
    assert critical_path(np.array([[10, 2, 1], [1, 1, 1], [1, 5, 1]])) == 10 + 2 + 5


def test_a_pool_is_bound_by_its_work_its_longest_task_its_lock_or_its_path():
    pool = Pool(tasks=[1, 2, 5], ticks=[10, 20, 50], locked_ticks=[0, 5, 5])
    assert pool.least_seconds(1) == 8
    assert pool.least_seconds(16) == 5
    pool.grids.append(np.ones((4, 4)))
    assert pool.least_seconds(16) == 8 / 4
    pool.locked_ticks = [10, 10, 10]
    assert pool.least_seconds(16) == 3
