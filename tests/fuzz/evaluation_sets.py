"""Fuzzes the readers of analogies, similarity sets and score tables: `python dev.py fuzz evaluation_sets`.

A reader must raise `InputError` or give sound data, whatever the file.
"""

import math
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["syntactic_w2v"]):
    from syntactic_w2v import InputError
    from syntactic_w2v.ensemble import ScoreTable
    from syntactic_w2v.evaluation import analogy_coverage, load_analogies, load_similarity

from tests.evaluation.test_analogy_files import SECTIONS
from tests.evaluation.test_similarity_files import SHAPES

SEEDS = [
    SECTIONS,
    "owl\tbird/hunter\nelk\tdeer/\n",
    "tall taller cold JJ_JJR colder\n",
    ",type,word1,word2,word3,target\n0,plural,owl,owls,elk,elks\n",
    "tall taller cold\n\fJJ_JJR colder\n",
    'category,group,questions,one,two\nplural,grammar,"1,332",25%,-\nfamily,words,506,0.5,1\n',
    *SHAPES.values(),
]


def check_analogies(path):
    analogies = load_analogies(path)
    assert all(all(question[1:4]) and all(question.answers) for question in analogies)
    assert analogy_coverage([], analogies).overall.total == len(analogies)


def check_similarity(path):
    assert all(first and second and math.isfinite(score) for first, second, score in load_similarity(path))


def check_scores(path):
    table = ScoreTable.from_csv(path)
    assert table.select().scores[-1] == table.score(table.models)


def check(folder, data):
    questions, _, answers = data.partition(b"\f")
    for name, content in [("set.txt", data), ("set.questions", questions), ("set.answers", answers)]:
        (folder / name).write_bytes(content)
    for reader in (check_analogies, check_similarity, check_scores):
        with suppress(InputError):
            reader(folder / "set.txt")
    with suppress(InputError):
        check_analogies(folder / "set.questions")


def main():
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as seeds:
        for number, seed in enumerate(SEEDS):
            Path(seeds, str(number)).write_bytes(seed.encode())
        atheris.Setup([*sys.argv, "-max_len=400", seeds], lambda data: check(Path(scratch), data))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
