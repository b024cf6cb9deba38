import csv
import random
import re
import shutil
import sys

import pytest

from syntactic_w2v import run_study
from syntactic_w2v.evaluation.tables import Table
from syntactic_w2v.study.report.charts import chart
from tests.study.sets import QUICK

AWKWARD = [
    "<script>alert(1)</script>",
    "=1+1",
    "</svg><img src=x onerror=alert(2)>",
    "$x^$",
    "_under",
    "日本語",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a study's report. Any dialog, console message or request for another file fails the test."""
    page, events = browser.new_page(viewport={"width": 1200, "height": 800}), []
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: events.append(message.text))
    page.on("request", lambda request: request.url.endswith("/report.html") or events.append(request.url))

    def open_report(study):
        page.goto((study.path / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert events == []


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """A study in which every word, category, group, set and context has an awkward name."""
    draw = random.Random(0)
    a, b, c, d, *_ = AWKWARD
    return run_study(
        [draw.choices(AWKWARD, k=8) for _ in range(100)],
        {name: f"window({size})" for size, name in enumerate(AWKWARD, 1)},
        out=tmp_path_factory.mktemp("awkward"),
        analogies={a: [(a, b, c, d)], b: [(b, a, d, c)], "unanswerable": [("w", "x", "y", "z")]},
        groups={c: [a, b]},
        # One of two opposite rankings must score below zero.
        similarity={
            "-sum(A1)": [(a, b, 1), (a, c, 2), (b, d, 3)],
            "opposite": [(a, b, 3), (a, c, 2), (b, d, 1)],
        },
        vector_size=4,
        epochs=2,
        workers=1,
    )


def test_the_page_shows_every_part(study, visit):
    page = visit(study)
    for link in page.locator("nav a").all():
        assert page.locator(link.get_attribute("href")).is_visible()
    assert page.locator("section").count() == 10
    for section in ("ensembles", "reach", "curves", "offsets"):
        assert page.locator(f"#{section} figure svg").bounding_box()["height"] > 150
    (score,) = (
        row["mean"] for row in study.spread.rows if (row["name"], row["measure"]) == ("dep2h", "number")
    )
    assert (
        page.locator(".heat:visible tr", has_text="dep2h").locator("td").last.inner_text()
        == f"{100 * score:.1f}"
    )
    assert study.model("dep1").wv.most_similar("pilot")[0][0] in page.locator("#neighbours").inner_text()


def test_the_switches_work(study, visit):
    page = visit(study)
    arrows = page.locator(".arcs:visible svg g")
    of_one_word = arrows.count()
    assert page.locator(".arcs:visible svg").count() == 3
    page.get_by_text("all words").click()
    assert arrows.count() > 2 * of_one_word > 0
    page.get_by_text("Questions that all can answer", exact=True).click()
    assert [table.is_visible() for table in page.locator(".heat").all()] == [False, True]


def test_a_phone_does_not_scroll_sideways(study, visit):
    page = visit(study)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_words_stay_text_in_the_page(awkward, visit):
    page = visit(awkward)
    assert page.locator("script, img").count() == 0
    for part in ("#scores", "#neighbours", "#curves figure", "#coverage"):
        text = page.locator(part).text_content()
        assert [word for word in AWKWARD if word not in text] == []
    assert AWKWARD[0] in page.locator("#categories").inner_text()
    assert set(page.locator("#arcs svg").first.locator("text").all_text_contents()[1:]) <= set(AWKWARD)
    assert page.locator(".heat:visible td").last.inner_text() == "–"


def test_words_stay_text_in_the_csv_and_the_notebook(awkward):
    with (awkward.path / "scores.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {row["name"] for row in rows} == {*AWKWARD} - {"=1+1"} | {"'=1+1"}
    assert {"'=1+1", "'-sum(A1)"} < {row["measure"] for row in rows}
    assert min(float(row["score"]) for row in rows if row["level"] == "similarity") < 0  # Still a number.
    assert "<script>" not in awkward._repr_html_() + awkward.neighbours._repr_html_()


def test_words_stay_text_in_latex(awkward):
    table = (awkward.path / "tables/summary.tex").read_text("utf-8")
    assert r"\textless{}script\textgreater{}" in table
    assert r"\$x\textasciicircum{}\$" in table
    assert r"\_under" in table
    odd = Table("50% \n", [{"a&b": r"[\input{x}] #1 ~--"}]).to_latex().splitlines()
    assert odd[3] == r"a\&b \\"
    assert odd[5] == r"{[}\textbackslash{}input\{x\}{]} \#1 \textasciitilde{}-{}- \\"


def test_each_figure_is_a_file_and_no_two_lines_share_a_colour(study, tmp_path):
    assert len(list(study.path.glob("figures/*.svg"))) == 4
    assert [path.read_bytes()[:4] for path in study.path.glob("figures/*.pdf")] == [b"%PDF"] * 4
    lines = {f"line {number}": [(0, 0.0), (1, float(number))] for number in range(20)}
    picture = chart(tmp_path / "chart", "Lines", {"score": lines}, list(lines), "x")
    assert len(set(re.findall(r"stroke: (#\w+); stroke-opacity: 0.9; stroke-width: 1.3", picture))) == 20


def test_a_french_study_gives_a_result(shared_data, tmp_path):
    with pytest.warns(UserWarning, match="No question|Nothing in"):
        study = run_study(
            shared_data / "treebanks/fr_gsd-ud-test.conllu",
            ["window", "deps"],
            out=tmp_path,
            min_count=2,
            analyses=False,
        )
    scores = study.to_pandas().set_index("name")
    assert "analogies" not in scores
    assert scores.upos["deps"] > scores.upos["window"]


def test_with_nothing_answerable_there_is_a_warning_and_still_a_report(tmp_path):
    sentences = [["le", "chat", "dort"], ["le", "chien", "dort"]] * 20
    with pytest.warns(UserWarning, match="No question"):
        study = run_study(
            sentences, ["window(1)", "window(2)"], out=tmp_path, analogies=QUICK["analogies"], epochs=1
        )
    page = (tmp_path / "report.html").read_text()
    assert [row["score"] for row in study.scores.rows] == [None] * 12
    assert "No question" in page
    assert "<bdi>chien</bdi>" in page


def test_a_missing_extra_is_reported_before_any_work(corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    with pytest.raises(ModuleNotFoundError, match=r"syntactic-w2v\[report\]"):
        run_study(corpus, "dep1", out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
    assert run_study(corpus, "dep1", out=tmp_path / "out", **QUICK).names == ["dep1"]
