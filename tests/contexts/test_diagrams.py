"""The pictures in docs/diagrams. After a change to the drawing: python -m tests.contexts.test_diagrams"""

import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from syntactic_w2v import show_pairs
from syntactic_w2v.contexts import list_contexts
from tests.conftest import ROOT, WORKED_SENTENCE
from tests.contexts.treebanks import treebank

FOLDER = ROOT / "docs" / "diagrams"
SVG = "{http://www.w3.org/2000/svg}"

# Each file's context, and the word whose arcs it shows if not all.
DIAGRAMS = {
    "window": ("window", "land"),
    "leftwindow": ("leftwindow", "land"),
    "rightwindow": ("rightwindow", "land"),
    "positional": ("positional(3)", "land"),
    "head": ("head", None),
    "dep1": ("dep1", "land"),
    "dep2": ("dep2", "wants"),
    "dep2h": ("dep2h", "land"),
    "sib1": ("sib1", "plane"),
    "sib2": ("sib2", "to"),
    "allsib": ("allsib", "to"),
    "sib1dep1": ("sib1dep1", "plane"),
    "sib1dep2": ("sib1dep2", "land"),
    "sib2dep1": ("sib2dep1", "plane"),
    "ancestors": ("ancestors(3)", "a"),
    "descendants": ("descendants(3)", "wants"),
    "siblings": ("siblings(2)", "today"),
    "tree": ("tree(2)", "plane"),
    "deps": ("deps", "land"),
    "srl1": ("srl1", None),
    "roles": ("roles", "land"),
}


def drawn(name, sentence):
    context, word = DIAGRAMS[name]
    return show_pairs(context, sentence).to_svg(word) + "\n"


@pytest.mark.parametrize("name", DIAGRAMS)
def test_a_diagram_is_what_show_pairs_draws(ud, name):
    assert (FOLDER / f"{name}.svg").read_text() == drawn(name, ud)


def test_the_page_shows_every_built_in_context():
    shown = re.findall(r"diagrams/(\w+)\.svg", (ROOT / "docs" / "contexts.md").read_text())
    assert set(shown) == set(DIAGRAMS) == set(list_contexts()) - {"w2v"}


def test_a_drawing_has_an_arrow_for_each_pair_and_keeps_text_as_text():
    words = ["<script>alert(1)</script>", "a&b", '"\x01']
    root = ElementTree.fromstring(show_pairs("positional(1)", words)._repr_svg_())
    assert len(root.findall(f"{SVG}g")) == 4
    texts = [text.text for text in root.iter(f"{SVG}text")]
    assert texts == ["positional(1)", *words[:2], '"\ufffd', "+1", "+1", "-1", "-1"]


def test_a_drawing_of_very_many_arcs_says_that_it_is_cut():
    assert "the first 2,000 of 2,970 arcs" in show_pairs("window", ["w"] * 300).to_svg()


if __name__ == "__main__":
    rows = map(str.split, WORKED_SENTENCE.splitlines())
    with tempfile.TemporaryDirectory() as scratch:
        worked = treebank(Path(scratch), ", ".join(" ".join([form, *rest]) for form, _, *rest in rows))[0]
        for name in DIAGRAMS:
            (FOLDER / f"{name}.svg").write_text(drawn(name, worked))


def test_a_word_is_found_as_written_too_and_a_missing_one_is_an_error():
    shown = show_pairs("window", ["The", "pilot"], token="lower")
    assert shown.to_svg("The") == shown.to_svg("the") == shown.to_svg(0) != shown.to_svg(1)
    for word in "pilto", 2:
        with pytest.raises(ValueError, match="neither a word"):
            shown.to_svg(word)
