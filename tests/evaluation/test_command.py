import json

import pytest
from click.testing import CliRunner

from syntactic_w2v import export_vectors
from syntactic_w2v.cli import main
from syntactic_w2v.evaluation import evaluate_analogies
from tests.evaluation.models import without


@pytest.fixture
def evaluate(tmp_path, monkeypatch, vectors, questions):
    monkeypatch.chdir(tmp_path)
    vectors.save("pickled.kv")
    export_vectors(vectors, "model.npz")
    without(vectors, "easy_y0").save_word2vec_format("smaller.bin", binary=True)
    lines = [f": {category}\n{a} {b} {c} {answers[0]}\n" for category, a, b, c, answers in questions]
    (tmp_path / "questions.txt").write_text("".join(lines))
    (tmp_path / "pairs.csv").write_text("".join(f"easy_x0,other{n},{n % 3},{n}\n" for n in range(9)))
    return lambda line: CliRunner().invoke(main, ["evaluate", *line.split()])


def test_each_kind_of_file_is_scored_and_compared(evaluate, vectors, questions):
    run = evaluate(
        "model.npz pickled.kv smaller.bin --allow-pickle --analogies questions.txt --method 3cosmul --json"
    )
    output = json.loads(run.stdout)
    expected = evaluate_analogies(vectors, questions, method="3CosMul").overall.to_dict()
    overall = [scores["analogies"][0]["overall"] for scores in output["models"].values()]
    assert overall[:2] == [expected, expected]
    assert (
        overall[2]["answerable"]
        == output["comparisons"][0]["common"]["model.npz"]["overall"]["answerable"]
        == 98
    )


def test_the_default_sets(evaluate):
    run = evaluate("model.npz")
    assert (run.exit_code, "has no score on google, simlex999, wordsim353" in run.stderr) == (1, True)
    assert all(name in run.stdout for name in ["capital-world", "lexical", "simlex999", "wordsim353"])


def test_the_exit_code_says_whether_each_named_set_was_scored(evaluate):
    assert evaluate("model.npz --analogies questions.txt").exit_code == 0
    assert evaluate("model.npz --analogies questions.txt --analogies google").exit_code == 1


def test_models_are_compared_on_similarity_too(evaluate):
    run = evaluate("model.npz smaller.bin --similarity pairs.csv --columns 0,1,3 --json")
    (compared,) = json.loads(run.stdout)["score_comparisons"]
    assert compared["against_best"] == {
        "smaller.bin": {"items": 9, "difference": 0, "error": None, "p_value": 1}
    }


def test_groups_columns_and_answers(evaluate):
    run = evaluate(
        "model.npz --analogies questions.txt --group all=easy,hard --similarity pairs.csv --columns 0,1,3 --answers"
    )
    [analogies], [similarity] = json.loads(run.stdout)["models"]["model.npz"].values()
    assert analogies["groups"] == {"all": analogies["overall"]}
    assert sum(answer["correct"] for answer in analogies["answers"]) == analogies["overall"]["correct"]
    assert similarity["answerable"] == 9


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("missing.npz", "does not exist"),
        ("pickled.kv", "pass --allow-pickle"),
        ("model.npz --analogies missing.txt", "missing.txt"),
        ("model.npz --similarity pairs.csv", "Give --columns"),
        ("model.npz --group lexical", "Expected NAME=CATEGORY"),
        ("model.npz --similarity simlex999 --group a=b", "--group needs --analogies"),
        ("model.npz --similarity simlex", "installed set (simlex999, wordsim353)"),
        ("model.npz --similarity simlex999 --method 3CosMul", "--method needs --analogies"),
        ("model.npz --protocol Thesis --method 3CosMul", "its method is"),
    ],
)
def test_a_mistake_gets_a_message(evaluate, line, message):
    run = evaluate(line)
    assert run.exit_code != 0
    assert message in run.stderr


def test_a_glob_that_no_shell_expanded_gives_its_files(evaluate):
    run = evaluate("*l*.[nb]* --analogies questions.txt --json")
    assert list(json.loads(run.stdout)["models"]) == ["model.npz", "smaller.bin"]
    assert "'absent*' does not exist" in evaluate("absent*").stderr
