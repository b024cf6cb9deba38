import json

import pytest

from syntactic_w2v import InputError
from syntactic_w2v.ensemble import ScoreTable, oracle
from syntactic_w2v.evaluation import compare_analogies
from tests.evaluation.models import as_sparse, crossed, planted, without

TABLE = ScoreTable(
    {
        "steady": {"a": 0.5, "b": 0.5, "c": 0.5},
        "spiky": {"a": 1.0, "b": 0.3, "c": 0.3},
        "broad": {"a": 0.1, "b": 0.5, "c": 0.4},
        "blind": {"a": 0.0, "b": None, "c": 0.6},
    },
    {"a": 10, "b": 30, "c": 60, "unanswered": 900},
    groups={"late": ["b", "c"], "none": ["unanswered"]},
)


@pytest.fixture(scope="module")
def thesis(shared_data):
    return ScoreTable.from_csv(shared_data / "thesis" / "category_scores.csv")


def test_the_thesiss_scores_and_ranks(thesis):
    assert (thesis.score("w2v"), thesis.score("dep2")) == pytest.approx((0.2686, 0.1666), abs=5e-5)
    lexical = thesis.rank_scores("lexical")
    assert (lexical["w2v"], lexical["allsib"], lexical["dep2"]) == (12, 67, 64)
    assert thesis.select("sum", 4).models == ["w2v", "dep2h", "allsib", "dep2"]


def test_the_thesiss_maximum_information_selection(thesis):
    selection = thesis.select("mis", order="sum")
    assert selection.models == ["w2v", "dep2h", "sib1dep1", "dep2", "allsib", "srl1"]
    assert [selection.scores[n] for n in (1, 2, 5)] == pytest.approx([0.4313, 0.4355, 0.4372], abs=5e-5)


def test_equal_scores_share_their_points_and_the_next_gets_one_less():
    assert TABLE.rank_scores() == {
        "steady": 3 + 4 + 3,
        "spiky": 4 + 3 + 1,
        "broad": 2 + 4 + 2,
        "blind": 1 + 0 + 4,
    }


def test_a_set_takes_each_categorys_best_member_weighted_by_questions():
    assert TABLE.score(["spiky", "broad"]) == pytest.approx((10 * 1 + 30 * 0.5 + 60 * 0.4) / 100)
    assert TABLE.score("blind", "late") == pytest.approx(60 * 0.6 / 90)
    assert TABLE.score("steady", "none") is None
    assert TABLE.winners() == {"a": "spiky", "b": "steady", "c": "blind"}


@pytest.mark.parametrize(
    ("options", "models"),
    [
        ({"method": "sum"}, ["spiky", "steady", "broad", "blind"]),
        ({"method": "rank", "size": 3}, ["steady", "spiky", "broad"]),
        ({"method": "mis"}, ["spiky", "steady", "blind"]),
        ({"method": "mis", "order": "rank"}, ["steady", "spiky", "blind"]),
        ({"method": "mis", "size": 2}, ["spiky", "steady"]),
    ],
)
def test_selection_by_hand(options, models):
    selection = TABLE.select(**options)
    assert selection.models == selection.to_pandas()["model added"].tolist() == models
    assert selection.scores[-1] == TABLE.score(models)


def test_a_table_survives_json():
    assert str(ScoreTable(**json.loads(json.dumps(TABLE.to_dict())))) == str(TABLE)


def test_the_oracle_scores_what_the_table_says_of_the_whole_set():
    models = {
        "one": without(planted({"left": 0.1, "right": 3}), "left_x0"),
        "two": as_sparse(planted({"left": 3, "right": 0.1})),
    }
    compared = compare_analogies(models, crossed(left=8, right=8))
    result, table = oracle(compared), ScoreTable.from_results(compared.own)
    assert result.settings["winners"] == {"left": "one", "right": "two"}
    assert result.accuracy == pytest.approx(table.score(models))
    assert result.accuracy > 1.5 * max(table.score(name) for name in models)
    assert table.questions == {"left": 42, "right": 56}
    assert ScoreTable.from_results(compared, common=False).questions == {"left": 56, "right": 56}


@pytest.mark.parametrize(
    "text",
    [
        "category,questions,one,two\nplural,1332,0.25,\ncurrency,866,0.5,1\n",
        "\ufeffMy scores;;;\r\nOne more title\r\none;Questions;two;CATEGORY\r\n"
        "0,25;1.332;-;plural\r\n50 %;866,0;1;currency\r\n0,75;2.198;1;Total",
        ',category,questions,one,two\n0,gram8-plural,"1,332",25%,NaN\n,,,,\n1,currency,866,0.5,1.0\n',
    ],
)
def test_a_table_however_it_is_saved(tmp_path, text):
    (tmp_path / "scores.csv").write_bytes(text.encode())
    table = ScoreTable.from_csv(tmp_path / "scores.csv")
    assert table.questions == {"plural": 1332, "currency": 866}
    assert table.scores == {"one": {"plural": 0.25, "currency": 0.5}, "two": {"plural": None, "currency": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("category,one,two\n", "Expected a header"),
        ("category,questions,one\nplural,10,25\n", "scores.csv:2: Expected an accuracy"),
        ("category,questions,one\nplural,1.5,1\n", "scores.csv:2: Expected a number of questions"),
        ("category,questions,one\nplural,1,1\nplural,1,1\n", "scores.csv:3: Each row needs a category"),
        ("category,questions,one,one\nplural,1,1,1\n", "scores.csv:1: Two columns"),
        ("category,questions,one\n", "no model has a score"),
    ],
)
def test_a_bad_table_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "scores.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        ScoreTable.from_csv(tmp_path / "scores.csv")


def test_spellings_of_one_name_are_one_group_or_category(tmp_path):
    text = "category,group,questions,one\ncompare\u0301,dérivé,1,1\nb,De\u0301rive\u0301.,1,0\n"
    (tmp_path / "scores.csv").write_bytes(text.encode())
    assert ScoreTable.from_csv(tmp_path / "scores.csv").groups == {"dérivé": ("comparé", "b")}
