import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from syntactic_w2v import Arcs, evaluate_analogies, register_context, run_study, search_contexts
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.errors import TrainingWarning
from syntactic_w2v.study import Study
from tests.conftest import ROOT
from tests.study.sets import ANALOGIES, QUICK, SAME_TOPIC
from tests.systems import KILLED

OPTIONS = QUICK | {"epochs": 2}

SCRIPT = """
import multiprocessing, os, sys
from concurrent.futures import ProcessPoolExecutor
import numpy as np
from syntactic_w2v import Arcs, register_context, run_study, search_contexts
from syntactic_w2v.datasets import make_treebank
from tests.study.sets import QUICK

def main():
    @register_context("mine")
    def mine(batch):
        if "KILL" in os.environ and os.path.isdir("out/models"):
            os.kill(os.getpid(), 9)
        words = np.flatnonzero(batch.head >= 0)
        return Arcs(words, batch.head[words])

    spread = "spread" in sys.argv
    executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) if spread else None
    study = run_study(make_treebank(3000), ["dep1", "mine"], out="out", executor=executor, epochs=2, **QUICK)
    print(study.trained)

if __name__ == "__main__":
    main()
"""


def written(folder):
    return [(folder / name).read_bytes() for name in ("scores.csv", "study.json")]


def head(batch):
    words = np.flatnonzero(batch.head >= 0)
    return Arcs(words, batch.head[words])


def previous_word(step):
    def context(batch):
        words = np.flatnonzero(batch.sentence[step:] == batch.sentence[:-step])
        return Arcs(words + step, words)

    return register_context("previous")(context)


def test_a_second_call_trains_only_what_is_new(corpus, tmp_path):
    first = run_study(corpus, ["dep1"], out=tmp_path, **OPTIONS)
    before = written(tmp_path)
    model = next(tmp_path.glob("models/*"))
    stamp = model.stat().st_mtime_ns
    again = run_study(corpus, ["dep1"], out=tmp_path, ns_exponent=0.75, **OPTIONS)  # The default.
    assert (first.trained, again.trained, written(tmp_path)[0]) == ([("dep1", 1)], [], before[0])
    more = run_study(corpus, {"children": "dep1", "head": "head"}, out=tmp_path, seeds=[1, 2], **OPTIONS)
    assert more.trained == [("children", 2), ("head", 1), ("head", 2)]
    assert model.stat().st_mtime_ns == stamp


def test_another_corpus_setting_or_function_is_trained_again(corpus, tmp_path):
    def trains(data=corpus, step=1, **options):
        previous_word(step)
        return bool(run_study(data, "previous", out=tmp_path, **OPTIONS | options).trained)

    assert [trains(), trains()] == [True, False]
    assert trains(make_treebank(1000, seed=1))
    assert trains(alpha=0.05)
    assert trains(sample=None)
    assert trains(token="lemma")
    assert trains(step=2)
    assert not trains()


def test_a_context_is_known_by_its_arcs_and_not_by_its_code(corpus, tmp_path):
    (data := tmp_path / "step.txt").write_text("1")

    class Previous:
        extra = 0

        def __call__(self, batch):
            step = int(data.read_text()) + self.extra
            words = np.flatnonzero(batch.sentence[step:] == batch.sentence[:-step])
            return Arcs(words + step, words)

    def trains():
        return bool(run_study(corpus, {"mine": Previous()}, out=tmp_path / "out", **OPTIONS).trained)

    assert [trains(), trains()] == [True, False]
    data.write_text("2")
    assert trains()
    Previous.extra = 1
    assert trains()
    data.write_text("0")  # The first arcs again, by other means.
    assert not trains()


def test_stop_words_and_a_rewrite_are_known_by_what_they_do(corpus, tmp_path):
    (stops := tmp_path / "stop.txt").write_text("the\n")
    renamed = {}

    def study(stop_words=stops):
        options = {"stop_words": stop_words, "rewrite": lambda key: renamed.get(key, key)}
        return run_study(corpus, "dep1", out=tmp_path / "out", **OPTIONS, **options)

    assert [bool(each.trained) for each in (study(), study(iter(["the"])))] == [True, False]
    stops.write_text("the\npilot\n")
    assert "pilot" not in study().model("dep1").wv
    renamed["chef"] = "cook"
    assert "cook" in study().model("dep1").wv


def test_a_function_that_fills_a_cache_is_still_the_same_function(corpus, tmp_path):
    def fresh():
        seen = {}

        def context(batch):
            seen[len(batch)] = True
            return head(batch)

        return context

    assert [len(run_study(corpus, fresh(), out=tmp_path, **OPTIONS).trained) for _ in range(2)] == [1, 0]


def test_other_scoring_reuses_the_model_and_not_its_scores(corpus, tmp_path):
    options = QUICK | {"epochs": 8}
    first = run_study(corpus, "dep2h", out=tmp_path, **options)
    options |= {"protocol": "thesis", "vectors": "contexts", "analyses": True}
    second = run_study(corpus, "dep2h", out=tmp_path, **options)
    expected = evaluate_analogies(first.model("dep2h").cv, ANALOGIES, protocol="thesis").correct
    assert second.trained == []
    assert second.scores.rows[0]["correct"] == expected != first.scores.rows[0]["correct"]
    assert "no learning curve: dep2h" in second.to_dict()["notes"][0]


@pytest.mark.parametrize("pattern", ["models/*", "steps/training-*", "steps/survey-*", "study.json"])
def test_a_truncated_file_is_made_again_with_its_learning_curve(corpus, tmp_path, pattern):
    options = OPTIONS | {"analyses": True}
    run_study(corpus, "dep1", out=tmp_path, **options)
    (path,) = tmp_path.glob(pattern)
    before = written(tmp_path)
    path.write_bytes(path.read_bytes()[:200])
    study = run_study(corpus, "dep1", out=tmp_path, **options)
    assert (written(tmp_path), len(study.trained)) == (before, pattern == "models/*")
    assert len(study.model("dep1").wv) > 100


def test_a_run_that_fails_is_named_and_the_finished_ones_are_kept(corpus, tmp_path):
    with pytest.raises(ValueError, match=r"(?s)nothing to factor.*training of 'dep1 shift=1000000000.0'"):
        run_study(corpus, "dep1", out=tmp_path, models="svd", settings={"shift": [1, 1e9]}, **QUICK)
    assert run_study(corpus, "dep1", out=tmp_path, models="svd", **QUICK).trained == []


def test_a_run_that_learned_little_is_in_the_notes_whenever_it_is_used(corpus, tmp_path):
    options = QUICK | {
        "settings": [{"epochs": 1}, {"epochs": 12}],
        "alpha": 0.025,
        "negative": 5,
        "sample": 0,
    }
    with ThreadPoolExecutor(2) as executor, pytest.warns(TrainingWarning, match="epochs=1,") as caught:
        first = run_study(corpus, "window", out=tmp_path, executor=executor, **options)
    with pytest.warns(TrainingWarning):
        again = run_study(corpus, "window", out=tmp_path, **options | {"similarity": [], "report": True})
    assert [str(each.message) for each in caught] == first.notes == again.notes
    assert (len(again.notes), again.trained) == (1, [])
    assert "window epochs=1, seed 1: The " in (tmp_path / "report.html").read_text()


def test_an_executor_gives_the_same_bytes(corpus, tmp_path):
    options = QUICK | {"models": ["skipgram", "cbow"], "workers": None, "analyses": True, "ensemble_size": 2}
    run_study(corpus, ["window", "deps"], out=tmp_path / "alone", **options)
    with ThreadPoolExecutor(2) as executor:
        run_study(corpus, ["window", "deps"], out=tmp_path / "spread", executor=executor, **options)
    assert written(tmp_path / "alone") == written(tmp_path / "spread")


def test_a_killed_script_goes_on_in_other_processes_with_its_own_context(corpus, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)

    def run(*arguments, **variables):
        command, variables = [sys.executable, "script.py", *arguments], os.environ | variables
        variables["PYTHONPATH"] = str(ROOT)
        return subprocess.run(
            command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False
        )

    assert run(KILL="1").returncode == KILLED
    resumed = run("spread")
    assert resumed.stdout == "[('mine', 1)]\n", resumed.stderr
    unbroken = run_study(corpus, {"dep1": "dep1", "mine": head}, out=tmp_path / "unbroken", **OPTIONS)
    assert Study.load(tmp_path / "out").spread.rows == unbroken.spread.rows


def test_a_live_study_keeps_others_out_of_its_folder(corpus, tmp_path):
    def intrude(_):
        with pytest.raises(FileExistsError, match="Another study or search is running"):
            run_study(corpus, "head", out=tmp_path, **OPTIONS)
        with pytest.raises(FileExistsError, match="Another study or search is running"):
            search_contexts(corpus, similarity=SAME_TOPIC, out=tmp_path)

    assert run_study(corpus, "dep1", out=tmp_path, on_coverage=intrude, **OPTIONS).names == ["dep1"]
    assert run_study(corpus, "head", out=tmp_path, **OPTIONS).names == ["head"]
