import json
import shutil
import zlib

import pytest

from syntactic_w2v import Corpus, FormatError
from syntactic_w2v.corpus.parsing import Summary, checkpoint, read_summary
from syntactic_w2v.corpus.parsing.spacy_parser import SpacyParser
from tests.conftest import ROOT
from tests.corpus.parsing.grammar import make_texts
from tests.corpus.parsing.views import contents, finished_shards, forms_of

TEXTS = make_texts(6)
SAVED = ROOT / "tests" / "saved"


def interrupted(texts):
    yield from texts
    raise KeyboardInterrupt


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def parse(pipeline, out):
    """Parses into `out`, with a shard for each text."""
    return lambda texts, **options: Corpus.from_text(
        texts, **{"pipeline": pipeline, "out": out, "shard_size": 1, "workers": 1, **options}
    )


@pytest.fixture
def unfinished(parse, out):
    """Shards 0, 2 and 3 are finished, as workers may leave them."""
    with pytest.raises(KeyboardInterrupt):
        parse(interrupted(TEXTS[:4]))
    finished_shards(out)[1].unlink()


@pytest.fixture
def parsed_texts(pipeline, monkeypatch):
    seen, tokenize = [], pipeline.processors["tokenize"].bulk_process
    monkeypatch.setattr(
        pipeline.processors["tokenize"],
        "bulk_process",
        lambda docs: seen.extend(d.text for d in docs) or tokenize(docs),
    )
    return seen


def test_only_the_missing_shards_are_parsed_and_then_none(unfinished, parsed_texts, parse, out):
    corpus = parse(TEXTS)
    assert parse(iter(TEXTS)).fingerprint == corpus.fingerprint
    assert parsed_texts == [TEXTS[1], TEXTS[4], TEXTS[5]]
    assert corpus.fingerprint == parse(TEXTS, out=None).fingerprint
    assert read_summary(out).n_documents == 6
    assert not finished_shards(out)


def test_a_run_stopped_while_merging_parses_nothing_again(parse, parsed_texts, monkeypatch):
    def merge_and_stop(parts, out, **options):
        assemble(parts, out, **options)
        raise KeyboardInterrupt

    assemble = checkpoint.assemble
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(checkpoint, "assemble", merge_and_stop)
        parse(TEXTS[:2])
    assert parse(TEXTS[:2]).n_sentences == 6
    assert parsed_texts == TEXTS[:2]


CHANGES = {
    "a word": ([*TEXTS[:2], TEXTS[2].upper(), *TEXTS[3:]], {}, "other text"),
    "a gap and what follows": ([TEXTS[0], *TEXTS[2:]], {}, "other text"),
    "fewer texts": (TEXTS[:3], {}, "more text|other text"),
    "limit": (TEXTS, {"limit": 2}, "limit"),
    "length": (TEXTS, {"max_sentence_length": 50}, "max_sentence_length was 200 and is 50"),
    "shards": (TEXTS, {"shard_size": 500}, "shard_size was 1 and is 500"),
    "threads": (TEXTS, {"threads": 2}, "threads was 1 and is 2"),
    "pretokenized": (TEXTS, {"pretokenized": True}, "pretokenized was False and is True"),
}


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_refused_and_touches_nothing(change, finished, unfinished, parse, out):
    if finished:
        parse(TEXTS)
    texts, options, message = CHANGES[change]
    before = contents(out)
    with pytest.raises(ValueError, match=message):
        parse(iter(texts), **options)
    assert contents(out) == before


def test_text_that_is_not_parsed_yet_may_be_corrected(unfinished, parse):
    texts = [*TEXTS[:4], "The pilot watched a plane."]
    assert parse(texts).fingerprint == parse(texts, out=None).fingerprint


def test_another_pipeline_is_refused(unfinished, parse, nlp, make_pipeline):
    with pytest.raises(ValueError, match=r"parser was stanza .* and is spacy"):
        parse(TEXTS, pipeline=nlp)
    with pytest.raises(ValueError, match="tokenize_no_ssplit was None and is True"):
        parse(TEXTS, pipeline=make_pipeline(tokenize_no_ssplit=True))


def test_a_model_is_known_by_its_content_and_not_its_path(
    unfinished, parse, make_pipeline, stanza_dir, tmp_path
):
    import torch

    model = shutil.copy(stanza_dir / "en/depparse/tiny.pt", tmp_path / "moved.pt")
    parse(TEXTS, pipeline=make_pipeline(depparse_model_path=str(model)))
    saved = torch.load(model)
    next(iter(saved["model"].values())).add_(1)
    torch.save(saved, model)
    with pytest.raises(ValueError, match="depparse_model_path was"):
        parse(TEXTS, pipeline=make_pipeline(depparse_model_path=str(model)))


def test_a_run_that_finished_nothing_binds_nothing(parse, nlp):
    with pytest.raises(KeyboardInterrupt):
        parse(interrupted([]), pipeline=nlp)
    assert parse(TEXTS[0]).n_sentences == 3


def test_a_damaged_shard_is_named_and_can_be_deleted(unfinished, parse, out):
    shard = finished_shards(out)[0]
    shard.write_bytes(shard.read_bytes()[:-50])
    with pytest.raises(FormatError, match=shard.name):
        parse(TEXTS)
    shard.unlink()
    assert parse(TEXTS).fingerprint == parse(TEXTS, out=None).fingerprint


@pytest.mark.parametrize("parsed_first", [False, True])
def test_another_corpus_is_neither_replaced_nor_returned(parsed_first, parse, out):
    if parsed_first:
        parse(TEXTS[0])
    mine = Corpus.from_tokens([["mine"]], out=out.with_name("mine"))
    shutil.copytree(mine.path, out, dirs_exist_ok=True)  # `save` would refuse to replace a parser's work.
    with pytest.raises(FileExistsError, match="holds a"):
        parse(TEXTS[0])
    assert forms_of(Corpus.load(out)) == [["mine"]]


@pytest.mark.parametrize("names", [["notes.txt"], [".parts/notes.txt"], [".parts/lock", "corpus.json"]])
def test_a_folder_of_other_files_is_refused(names, parse, out):
    for name in names:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text("mine")
    with pytest.raises(FileExistsError, match=r"notes\.txt|holds a corpus"):
        parse(TEXTS)
    assert contents(out) == {out / name: b"mine" for name in names}


def test_files_that_the_user_put_into_an_unfinished_run_are_kept(unfinished, parse, out):
    mine = [out / "corpus.json", out / "notes.txt", out / ".parts/notes.txt"]
    for path in mine:
        path.write_text("mine")
    with pytest.raises(FormatError, match=r"corpus\.json"):
        parse(TEXTS)
    mine[0] = mine[0].rename(out / "mine.json")
    parse(TEXTS)
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_what_killed_workers_left_is_removed(unfinished, parse, out):
    (out / ".parts/.draft-abc/files").mkdir(parents=True)
    for name in [".draft-abc/files/0.part", ".draft-old.part", ".tasks-abc", "pipeline.pickle"]:
        (out / ".parts" / name).write_text("left")
    parse(TEXTS)
    assert [path.name for path in (out / ".parts").iterdir()] == ["parsing.json"]


def test_a_run_that_finished_nothing_leaves_nothing(parse, out):
    with pytest.raises(KeyboardInterrupt):
        parse(interrupted([]))
    assert not out.exists()


def saved_run(name, out, monkeypatch):
    """Copy a saved run to `out`. Gives the pipeline that began it, and the list of the texts that it is given."""
    import spacy

    seen, parse = [], SpacyParser.parse
    monkeypatch.setattr(
        SpacyParser, "parse", lambda self, texts, n: seen.extend(texts) or parse(self, texts, n)
    )

    @spacy.Language.component("chain", assigns=["token.dep"])
    def chain(doc):
        for token in doc:
            token.head, token.dep_ = doc[max(token.i - 1, 0)], "dep" if token.i else "ROOT"
        return doc

    nlp = spacy.blank("en")
    nlp.add_pipe("chain")
    shutil.copytree(SAVED / name, out)
    saved = json.loads((out / ".parts/parsing.json").read_text())["settings"]
    parser = SpacyParser(nlp, False)
    if parser.info.identity["parser"] != saved["parser"]:  # The sample outlives releases of spaCy.
        parser.info.identity.update(parser=saved["parser"], model=saved["model"])
        monkeypatch.setattr("syntactic_w2v.corpus.parsing.options.SpacyParser", lambda *_, **__: parser)
    return nlp, seen


def test_an_unfinished_run_of_version_1_goes_on(out, monkeypatch):
    nlp, seen = saved_run("parsing-unfinished-1", out, monkeypatch)
    texts = ["Pilots  land\nplanes.\n\nCafé owners don't.", "", "Rivers flow.", "Horses run, too."]
    corpus = Corpus.from_text(texts, pipeline=nlp, out=out, shard_size=1, workers=1)
    assert seen == ["Café owners don't.", "Horses run, too."]
    assert [" ".join(forms) for forms in forms_of(corpus)] == [
        "Pilots land planes .",
        "Café owners do n't .",
        "Rivers flow .",
        "Horses run , too .",
    ]
    assert read_summary(out) == Summary(n_documents=3, n_sentences=4, n_words=17, n_split=0)


def test_a_fast_run_of_version_2_goes_on_with_the_sample_and_the_default_size_that_it_had(out, monkeypatch):
    nlp, seen = saved_run("parsing-unfinished-fast-2", out, monkeypatch)
    monkeypatch.setattr("syntactic_w2v.corpus.parsing.run.EVEN_SAMPLE_WORDS", 1000)
    texts = [f"Pilot {number} lands a plane." for number in range(300)]
    for fast in True, 1000:
        corpus = Corpus.from_text(
            texts, pipeline=nlp, fast=fast, clean=False, out=out, shard_size=3000, workers=1
        )
        assert forms_of(corpus) == [text.replace(".", " .").split() for text in texts]
    least_hashes = sorted(texts, key=lambda text: zlib.crc32(text.encode()))[:200]
    assert 0 < len(seen) < 100
    assert seen == least_hashes[-len(seen) :]


def test_a_record_of_version_1_opens():
    assert read_summary(SAVED / "parsing-1") == Summary(n_documents=2, n_sentences=4, n_words=15, n_split=1)
