"""No shell expands a command's arguments on Windows, so the commands expand their paths, and nothing else."""

import sys

import pytest
from click.testing import CliRunner

from syntactic_w2v.cli import main


@pytest.fixture
def received(tmp_path, monkeypatch):
    """What the library is asked to compare, in a folder of three treebanks."""
    monkeypatch.chdir(tmp_path)
    for name in "a1", "a2", "b1":
        (tmp_path / f"{name}.conllu").write_text(f"1\t{name}\t_\t_\t_\t_\t0\troot\t_\t_\n\n")
    found = {}

    def compare(corpora, **options):
        found.update({name: len(corpus) for name, corpus in corpora.items()})
        raise ValueError("That is enough.")

    monkeypatch.setattr("syntactic_w2v.analysis.compare_corpora", compare)
    return found


def test_each_of_several_globs_is_one_corpus(received, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["syntactic-w2v", "compare", "a*", "b*", "-o", "page.html"])
    with pytest.raises(SystemExit):
        main()  # Only arguments that come from `sys.argv` would click expand.
    assert received == {"a*": 2, "b*": 1}


def test_a_single_glob_is_a_corpus_for_each_match(received):
    CliRunner().invoke(main, ["compare", "a*", "-o", "page.html"])
    assert received == {"a1.conllu": 1, "a2.conllu": 1}
