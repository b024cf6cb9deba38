import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from click.testing import CliRunner

from syntactic_w2v import Corpus, FastParser
from syntactic_w2v.cli import main
from syntactic_w2v.corpus.parsing import checkpoint, read_summary
from syntactic_w2v.corpus.parsing.run import Forecast
from syntactic_w2v.corpus.parsing.sampling import choose_sample
from syntactic_w2v.corpus.parsing.spacy_parser import SpacyParser
from tests.conftest import ROOT
from tests.corpus.parsing.grammar import make_texts, make_trees
from tests.corpus.parsing.views import conllu_of, contents, finished_shards, forms_of, words_of

TEXTS = make_texts(120)  # 2,700 words between spaces


@pytest.fixture(scope="module")
def parse(nlp):
    return lambda texts=TEXTS, **options: Corpus.from_text(
        texts, **{"pipeline": nlp, "fast": 1000, "shard_size": 3000, "workers": 1, **options}
    )


@pytest.fixture(scope="module")
def whole(parse, tmp_path_factory):
    return parse(out=tmp_path_factory.mktemp("fast") / "out")


@pytest.fixture(scope="module")
def unfinished_run(parse, tmp_path_factory):
    def stop(*_, **__):
        raise KeyboardInterrupt

    out, assemble = tmp_path_factory.mktemp("unfinished") / "out", checkpoint.assemble
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(
            checkpoint, "assemble", lambda p, to, **o: (stop if to == out else assemble)(p, to, **o)
        )
        parse(out=out)
    finished_shards(out)[1].unlink()
    return out


@pytest.fixture
def unfinished(unfinished_run, tmp_path):
    """A run that has its sample, its parser, and all shards but one."""
    return shutil.copytree(unfinished_run, tmp_path / "out")


@pytest.fixture
def taught_texts(monkeypatch):
    seen, parse = [], SpacyParser.parse
    monkeypatch.setattr(
        SpacyParser, "parse", lambda self, texts, n: seen.extend(texts) or parse(self, texts, n)
    )
    return seen


def documents_of(corpus):
    words = words_of(corpus)
    return [words[start:stop] for start, stop in pairwise(corpus.document_bounds)]


def test_the_teacher_reads_only_a_sample_from_all_of_the_text(parse, whole, taught_texts):
    assert parse(iter(TEXTS), workers=1).fingerprint == whole.fingerprint
    assert 1000 <= len(" ".join(taught_texts).split()) < 1040
    assert {TEXTS.index(text) // 30 for text in taught_texts} == {0, 1, 2, 3}


def test_the_corpus_has_the_trees_of_the_grammar_and_says_who_made_it(whole):
    gold = [[(w[0], w[3], w[4]) for w in tree.words] for tree in make_trees(360, seed=1)]
    found = [[(word.form, word.head, word.relation) for word in sentence] for sentence in whole]
    assert sum(sentence in gold for sentence in found) > 300
    assert list(whole.documents["id"]) == [str(number) for number in range(1, 121)]
    assert whole.parser.startswith("FastParser ")
    assert "words of spacy 3." in whole.parser
    assert whole.lang == "en"
    assert read_summary(whole.path).agreement.heads > 0.9


def test_the_sample_keeps_its_teachers_parse_and_the_rest_has_the_saved_parsers(whole, nlp, tmp_path):
    sample = Corpus.load(whole.path / "sample")
    by_pupil = Corpus.from_text(TEXTS, pipeline=FastParser.load(whole.path / "fast.parser"))
    chosen = dict(zip(choose_sample(TEXTS, 1000), documents_of(sample), strict=True))
    expected = [chosen.get(text, own) for text, own in zip(TEXTS, documents_of(by_pupil), strict=True)]
    assert documents_of(whole) == expected
    whole.to_conllu(tmp_path / "whole.conllu")
    assert Corpus.from_conllu(tmp_path / "whole.conllu", lang="en").fingerprint == whole.fingerprint


def test_stanzas_multiword_tokens_and_spaces_are_kept_in_both_parses(pipeline, tmp_path):
    corpus = Corpus.from_text(TEXTS[:70], pipeline=pipeline, fast=1000, workers=1)
    text = conllu_of(corpus, tmp_path)
    written = [line.removeprefix("# text = ") for line in text.splitlines() if line.startswith("# text")]
    assert " ".join(written) == " ".join(TEXTS[:70])
    assert text.count("\tdidn't\t") == " ".join(TEXTS[:70]).count("didn't") > 20
    assert Corpus.from_conllu(tmp_path / "view.conllu", lang="en").fingerprint == corpus.fingerprint


def test_any_workers_or_executor_give_the_same_corpus(unfinished, parse, whole, tmp_path):
    for shard in finished_shards(unfinished):
        shard.unlink()
    other = shutil.copytree(unfinished, tmp_path / "other")
    (other / "fast.parser").unlink()
    assert parse(out=other, workers=3).fingerprint == whole.fingerprint
    with ThreadPoolExecutor(2) as executor:
        assert parse(out=unfinished, executor=executor).fingerprint == whole.fingerprint


def test_a_resumed_run_neither_asks_the_teacher_nor_learns_again(
    unfinished, parse, whole, taught_texts, monkeypatch
):
    monkeypatch.setattr(FastParser, "__init__", None)
    assert parse(iter(TEXTS), out=unfinished).fingerprint == whole.fingerprint
    assert read_summary(unfinished) == read_summary(whole.path)
    shutil.rmtree(unfinished / "sample")
    (unfinished / "fast.parser").unlink()
    assert parse(out=unfinished).fingerprint == whole.fingerprint
    assert not taught_texts


def test_a_run_stopped_in_the_sample_goes_on_from_there(parse, whole, taught_texts, tmp_path, monkeypatch):
    counted = SpacyParser.parse

    def stop_at_the_second(*arguments):
        if taught_texts:
            raise KeyboardInterrupt
        return counted(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(SpacyParser, "parse", stop_at_the_second)
        parse(out=tmp_path)
    with pytest.raises(ValueError, match="fast was 1000 and is None"):
        parse(out=tmp_path, fast=False)
    assert parse(out=tmp_path).fingerprint == whole.fingerprint
    assert taught_texts == choose_sample(TEXTS, 1000)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (TEXTS, {"fast": 1500}, r"\(fast was 1000 and is 1500\)"),
        (TEXTS, {"fast": False}, "fast was 1000 and is None"),
        (TEXTS[:100], {}, "other text"),
        (TEXTS[::-1], {}, "other text"),
    ],
    ids=range(4),
)
def test_a_change_is_refused_and_touches_nothing(texts, options, message, unfinished, parse):
    before = contents(unfinished)
    with pytest.raises(ValueError, match=message):
        parse(texts, out=unfinished, **options)
    assert contents(unfinished) == before


def test_shards_of_two_fast_parsers_are_not_mixed(unfinished, parse):
    FastParser(unfinished / "sample", seed=1).save(unfinished / "fast.parser")
    with pytest.raises(ValueError, match=r"another fast\.parser"):
        parse(out=unfinished)


def test_a_text_no_larger_than_the_sample_is_all_the_teachers(parse, tmp_path):
    corpus = parse(iter(TEXTS[:10]), fast=True, out=tmp_path)
    assert corpus.fingerprint == parse(TEXTS[:10], fast=False).fingerprint
    assert corpus.parser.startswith("spacy")
    assert read_summary(tmp_path).agreement is None


@pytest.mark.parametrize("pretokenized", [False, True])
def test_a_5000_word_line_and_odd_characters_lose_nothing(pretokenized, whole):
    texts = [
        " ".join(["the pilot watched a river"] * 1000),
        "\u200b",
        "İ 🙂\u0301 雨が降る。\n\nx" + "y" * 30_000,
    ]
    parser = FastParser.load(whole.path / "fast.parser")
    with pytest.warns(UserWarning, match="too long"):
        corpus = Corpus.from_text(texts, pipeline=parser, pretokenized=pretokenized, clean=False)
    assert "".join(form for forms in forms_of(corpus) for form in forms) == "".join("".join(texts).split())
    assert corpus.n_documents == 3
    assert all(len(sentence) <= 200 and [w.head for w in sentence].count(0) == 1 for sentence in corpus)


def test_a_teacher_that_cannot_be_learned_is_a_warning(parse):
    import random

    import spacy

    @spacy.Language.component("erratic", assigns=["token.dep"])
    def erratic(doc):
        rng = random.Random(doc.text)
        for token in doc:
            token.head, token.dep_ = doc[rng.randrange(token.i or 1)], "dep" if token.i else "ROOT"
        return doc

    teacher = spacy.blank("en")
    teacher.add_pipe("erratic")
    with pytest.warns(UserWarning, match=r"agrees with its teacher on only .*% of heads"):
        parse(TEXTS[:60], pipeline=teacher)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"fast": 1}, ValueError, "sample's words.* from 1,000"),
        ({"fast": "yes"}, TypeError, "whole number"),
        ({"parser": None}, ValueError, "needs a parser to learn from"),
    ],
)
def test_bad_options(options, error, message, parse):
    with pytest.raises(error, match=message):
        parse(**options)


def test_the_command_gives_the_agreement_and_takes_a_saved_parser(unfinished, spacy_dir, whole, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, ["parse", *map(str, arguments)])
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())

    (text := tmp_path / "in.txt").write_text("\n\n".join(TEXTS))
    teacher = ["--parser", "spacy", "--model-dir", spacy_dir, "--shard-size", 3000]
    shown = run("--fast", 1000, text, "-o", unfinished, *teacher)
    assert f"heads {read_summary(whole.path).agreement.heads:.3f}" in shown
    assert "agreement" not in run("--fast", text, "-o", tmp_path / "small", "--limit", 2, *teacher)
    assert "documents 120" in run(text, "-o", tmp_path / "more", "--pipeline", unfinished / "fast.parser")


def test_a_record_of_version_2_opens():
    summary = read_summary(ROOT / "tests/saved/parsing-2")
    assert (summary.n_documents, summary.n_words, summary.n_empty, summary.agreement.heads) == (
        300,
        8121,
        0,
        1,
    )


def forecast(left, finishing):
    """The warnings for shards of 1,000 characters that finish at these seconds."""
    times = iter([0, *finishing])
    clock = Forecast(left, lambda: next(times))
    for _ in finishing:
        clock.advance(1000)


def test_a_long_run_says_early_and_once_how_long_it_will_take(recwarn):
    rounds = [second for second in (20, 40, 60, 80) for _ in range(4)]  # 4 workers: 200 characters a second
    forecast(100_000, rounds)
    forecast(None, rounds)
    assert not recwarn
    forecast(2_169_000, rounds)
    forecast(None, range(100, 900, 100))
    first, second = (str(warning.message) for warning in recwarn)
    assert "will take about 3.0 hours more. With fast=True" in first
    assert "115.7 days for each 100 million characters" in second


def test_a_slow_teacher_is_forecast_in_a_real_run(parse, monkeypatch):
    from itertools import count

    monkeypatch.setattr(Forecast.__init__, "__defaults__", (count(0, 100).__next__,))
    with pytest.warns(UserWarning, match=r"will take about 1\d minutes more"):
        parse(TEXTS[:12], fast=False, shard_size=1)
