import json

from click.testing import CliRunner

from syntactic_w2v import Corpus
from syntactic_w2v.cli import main
from tests.corpus.parsing.views import forms_of


def parse(*arguments):
    return CliRunner().invoke(main, ["parse", *map(str, arguments)])


def test_the_summary_counts_split_sentences_also_when_run_again(stanza_dir, tmp_path, recwarn):
    (tmp_path / "in.txt").write_text("The pilot watched a plane .\nA horse\n\nA river\n\nNot this")
    options = ["--model-dir", stanza_dir, "--pretokenized", "--max-sentence-length", 4, "--limit", 2]
    for _ in range(2):
        run = parse(tmp_path / "in.txt", "-o", tmp_path / "out", *options)
        assert " ".join(run.output.split()).endswith(
            "out documents 2 sentences 4 words 10 long sentences split 1"
        )
    assert not [warning for warning in recwarn if "split" in str(warning.message)]


def test_spacy_parses_a_named_field(spacy_dir, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"body": "The pilot watched a plane."}))
    run = parse(
        tmp_path / "in.jsonl",
        "-o",
        tmp_path / "out",
        "--parser",
        "spacy",
        "--package",
        spacy_dir,
        "--field",
        "body",
    )
    assert run.exit_code == 0, run.output
    assert forms_of(Corpus.load(tmp_path / "out")) == [["The", "pilot", "watched", "a", "plane", "."]]


def test_a_missing_file_is_a_message_and_leaves_no_folder(tmp_path):
    run = parse(tmp_path / "missing.txt", "-o", tmp_path / "out")
    assert run.exit_code == 1
    assert "missing.txt" in run.stderr
    assert not (tmp_path / "out").exists()
