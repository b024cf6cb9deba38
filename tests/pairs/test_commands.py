"""The pairs and word2vecf commands."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from gensim.models import KeyedVectors

from syntactic_w2v import Corpus, Pairs, SyntacticWord2Vec
from syntactic_w2v.cli import main
from syntactic_w2v.storage import open_output


@pytest.fixture
def run(tmp_path, monkeypatch, worked_path):
    """Run a command in a folder with in.conllu, and in.pairs, where words of one letter share contexts."""
    monkeypatch.chdir(tmp_path)
    Path("in.conllu").write_bytes(worked_path.read_bytes())
    draw = random.Random(0).randrange
    lines = [f"{kind}{draw(4)} {kind}_{draw(6)}\n" for kind in "ab" * 1000]
    Path("in.pairs").write_text("".join(lines) + "rare a_0\n")

    def invoke(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.conllu", ""),
        ("a.txt", "\ufeff# text = Go\r\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\r\n\r\n"),
        ("a.tsv.gz", "Go\tVB\tgo\n"),
        ("a.vrt", '<text id="1">\n<s>\nGo\n'),
    ],
)
def test_an_output_whose_name_was_forgotten_before_a_glob_replaces_no_treebank(run, name, text):
    with open_output(name) as file:
        file.write(text.encode())
    before = Path(name).read_bytes()
    for option in "-o", "--write-word-vocabulary", "--write-context-vocabulary":
        assert "looks like a treebank" in run(f"pairs --min-count 1 {option} {name} in.conllu", 1).output
    assert Path(name).read_bytes() == before


def test_an_input_is_known_under_another_name_and_an_earlier_output_is_replaced(run):
    os.link("in.pairs", "linked")
    assert "is also to be read" in run("pairs --pairs in.pairs -o linked", 1).output
    for _ in range(2):
        run("pairs in.conllu --min-count 1 -c window --aggregate --separator tab -o out.tsv")


def test_pairs_shows_the_first_pairs_or_a_words_contexts(run):
    shown = run("pairs in.conllu -c dep1 --min-count 1 --head 2")
    assert shown.stdout == "pilot\tthe\npilot\tyoung\n"
    assert "dep1 pairs 12 words 5 contexts 12 words without a pair 8" in " ".join(shown.stderr.split())
    Corpus.from_conllu("in.conllu", out="compiled")
    shown = run("pairs compiled -c dep1 --min-count 1 --token lemma --word want")
    assert sorted(shown.stdout.splitlines()) == ["want\tland\t1", "want\tpilot\t1"]


def test_pairs_writes_files_and_standard_output(run):
    run(
        "pairs in.conllu -c deps --min-count 1 -o deps.gz --write-word-vocabulary wv --write-context-vocabulary cv"
    )
    pairs = Pairs.from_file("deps.gz", word_vocabulary="wv", context_vocabulary="cv")
    assert list(pairs) == list(Pairs.from_corpus("in.conllu", "deps", min_count=1))
    assert ("pilot", "nsubjI_wants") in list(pairs)
    lines = run("pairs --pairs in.pairs --min-count 2 --aggregate --separator tab -o -").stdout.splitlines()
    assert (len(lines), sum(int(line.split("\t")[2]) for line in lines)) == (48, 2000)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("pairs", 2, "Give one of"),
        ("pairs in.conllu --word-vocabulary wv", 2, "go with --pairs"),
        ("pairs in.conllu --window 2", 1, "window=2 has no effect"),
        ("pairs in.conllu", 1, "min_count"),
        ("pairs in.conllu -c dep2x", 1, "Unknown context"),
        ("pairs in.conllu --aggregate", 2, "--out"),
        ("pairs in.conllu -o in.conllu", 1, "is also to be read"),
        ("pairs --pairs in.pairs -c dep1", 2, "--context is for a corpus"),
        ("pairs --pairs in.pairs --word rar", 1, "Did you mean 'rare'"),
        ("pairs --pairs in.conllu", 1, "in.conllu:1: "),
        ("word2vecf -train in.pairs", 2, "-output"),
        ("word2vecf -train missing -output out", 1, "missing"),
        ("word2vecf -train in.pairs -output in.pairs", 1, "is also to be read"),
        ("word2vecf -train in.pairs -output out -dumpcv out", 1, "its own name"),
        ("word2vecf -train in.pairs -output out -size 0", 2, "-size"),
        ("word2vecf -train in.pairs -output out -alpha nan", 1, "alpha"),
        ("word2vecf -train in.pairs -output out -sample nan", 1, "sample"),
        ("word2vecf -train in.pairs -output out --size 20", 2, "one dash"),
    ],
)
def test_a_mistake_is_a_message_and_writes_nothing(run, line, status, message):
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    assert message in run(line, status).stderr
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before


@pytest.mark.parametrize("binary", [0, 1])
def test_an_old_script_runs_and_gives_the_librarys_vectors(run, binary):
    run("pairs --pairs in.pairs --min-count 100 --write-word-vocabulary wv --write-context-vocabulary cv")
    flags = f"-size 12 -negative 3 -threads 2 -iters 4 -sample 1e-1 -alpha 0.05 -binary {binary}"
    run(f"word2vecf -train in.pairs -wvocab wv -cvocab cv -output out -dumpcv contexts {flags}")
    settings = {"vector_size": 12, "negative": 3, "epochs": 4, "sample": 0.1, "alpha": 0.05}
    pairs = Pairs.from_file("in.pairs", word_vocabulary="wv", context_vocabulary="cv")
    model = SyntacticWord2Vec(pairs=pairs, min_alpha=0.05 * 1e-4, workers=1, **settings)
    for name, expected in {"out": model.wv, "contexts": model.cv}.items():
        vectors = KeyedVectors.load_word2vec_format(name, binary=binary)
        assert vectors.index_to_key == expected.index_to_key
        assert np.array_equal(vectors.vectors, expected.vectors)
    assert {word for word, _ in model.wv.most_similar("a0", topn=3)} == {"a1", "a2", "a3"}


def test_word2vecf_writes_classes(run):
    Path("wv").write_text(
        "a0 9\nb0 8\na1 7\nb1 6\na2 5\na3 4\nb2 3\nb3 2\n"
    )  # The order gives the first classes.
    run("word2vecf -train in.pairs -wvocab wv -output out -size 10 -iters 5 -classes 2")
    classes = dict(line.split() for line in Path("out").read_text().splitlines())
    assert len(classes) == 8
    assert len({(word[0], number) for word, number in classes.items()}) == len(set(classes.values())) == 2


def test_word2vecf_says_what_it_ignores_and_renames(run):
    Path("in.pairs").write_text("word\tcontext\nhọc sinh\tx\n", "utf-8")
    said = run("word2vecf -train in.pairs -size 3 -hs 0 -output out -size 7 -min-count 1 -cbow 0").stderr
    assert "\nWarning: in.pairs:1: " in said
    assert "no effect: -hs 0 -cbow 0" in said
    assert "'học sinh' is 'học_sinh'" in said
    assert Path("out").read_text("utf-8").startswith("1 3\nhọc_sinh ")


def test_a_corrupt_corpus_stops_counting_and_training(run):
    Corpus.from_tokens([["a", "b"] * 5000], out="compiled")
    (shard,) = Path("compiled").glob("shard-*")
    shard.write_bytes(shard.read_bytes().replace(b"\0\1" * 8, b"\1\0" * 8, 50))
    for line in ("pairs compiled", "train compiled -o model"):
        assert "does not match its checksum" in run(line, 1).stderr


def test_pairs_reads_vocabularies_as_train_does_and_leaves_them_whole(run):
    Path("wv").write_text("a0 9\nb0 8\n")
    lines = run("pairs --pairs in.pairs --word-vocabulary wv -o -").stdout.splitlines()
    assert {line.split()[0] for line in lines} == {"a0", "b0"}
    assert Path("wv").read_text() == "a0 9\nb0 8\n"


def test_pairs_takes_plain_text_and_a_window_as_train_does(run):
    Path("in.txt").write_text("a b c\n")
    shown = run("pairs --text in.txt --window 1 --min-count 1").stdout
    assert sorted(shown.splitlines()) == ["a\tb", "b\ta", "b\tc", "c\tb"]
