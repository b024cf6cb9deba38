import re

import pytest
from click.testing import CliRunner

from syntactic_w2v import Corpus
from syntactic_w2v.datasets import lexicon, make_treebank
from syntactic_w2v.datasets.demo import SYNTHETIC_PROBES, format_table, main

# Each noun's topic and function.
CLASSES = {
    word.form: (topic, function)
    for topic, words in enumerate(lexicon.TOPICS)
    for function, nouns in words.nouns.items()
    for noun in nouns
    for word in (noun.singular, noun.plural)
}


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def table(result):
    """Each probe's neighbours under the two contexts."""
    assert result.exit_code == 0, result.output
    rows = [re.split(" {3,}", line) for line in result.stdout.split("\n\n")[1].splitlines()[2:]]
    return {word: [cell.split(", ") for cell in cells] for word, *cells in rows}


def test_window_neighbours_share_a_topic_and_syntactic_ones_a_function():
    result = run()
    assert "synthetic" in result.stdout
    neighbours = table(result)
    assert list(neighbours) == SYNTHETIC_PROBES

    def share(column, kind):
        pairs = [(word, other) for word, cells in neighbours.items() for other in cells[column]]
        return sum(
            CLASSES.get(other, (None, None))[kind] == CLASSES[word][kind] for word, other in pairs
        ) / len(pairs)

    assert share(0, 0) > 0.9
    assert share(1, 1) > 0.9
    assert share(0, 1) < 0.7
    assert share(1, 0) < 0.5


def test_on_a_users_corpus_it_probes_content_words(tmp_path):
    corpus = make_treebank(450)
    corpus.to_conllu(tmp_path / "mine.conllu.gz")
    result = run(tmp_path / "mine.conllu.gz")
    tags = {word.form.lower(): word.upos for sentence in corpus for word in sentence}
    assert [tags[word] for word in table(result)] == ["NOUN"] * 4 + ["PROPN"] * 2 + ["VERB", "ADJ"]
    assert "synthetic" not in result.stdout


def test_one_untagged_sentence_is_enough(tmp_path):
    path = tmp_path / "one.conllu"
    path.write_text(
        "1\tPlanes\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tfly\t_\t_\t_\t_\t0\troot\t_\t_\n3\thigh\t_\t_\t_\t_\t2\tadvmod\t_\t_\n"
    )
    assert set(table(run(path))) == {"planes", "fly", "high"}


@pytest.mark.parametrize(
    ("name", "message"), [("missing.conllu", "missing.conllu"), ("tokens", "no dependency trees")]
)
def test_unusable_input_is_a_message(tmp_path, name, message):
    Corpus.from_tokens([["planes", "fly"]], out=tmp_path / "tokens")
    result = run(tmp_path / name)
    assert result.exit_code == 1
    assert message in result.stderr


def test_columns_line_up_under_wide_and_combining_letters():
    lines = format_table(["word", "x"], [["飞机", "a"], ["e\u0301", "b"]]).splitlines()
    assert lines == ["word   x", "----   -", "飞机   a", "e\u0301      b"]
