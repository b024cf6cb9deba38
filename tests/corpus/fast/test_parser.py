"""What a FastParser learns, what holds for any text, and its files."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntactic_w2v import Corpus, FastParser, FormatError
from syntactic_w2v.corpus._tables import decode_strings
from syntactic_w2v.corpus.blocks import TABLE_OF, Flag
from syntactic_w2v.corpus.fast.parser import FAST_PARSER
from syntactic_w2v.corpus.parts import read_part
from syntactic_w2v.native.simd import SUPPORTED
from syntactic_w2v.storage import load_archive, save_archive
from tests.conftest import ROOT
from tests.corpus.fast import language

TRAINING, _ = language.treebank(150)
HELD_OUT, TEXTS = language.treebank(30, seed=1)


def written(folder, conllu):
    (folder / "treebank.conllu").write_text(conllu, encoding="utf-8")
    return folder / "treebank.conllu"


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    return FastParser(written(tmp_path_factory.mktemp("fast"), TRAINING), lang="xx", workers=1)


def contents(block):
    """A block as lists, but for its documents, which are not a parser's business."""
    found = {
        name: values.tolist() for name, values in block.arrays.items() if not name.startswith("document.")
    }
    return found | {f"{name} table": decode_strings(*table) for name, table in block.tables.items()}


def strings(block, name):
    table = decode_strings(*block.tables[TABLE_OF[name]])
    return [table[i] for i in block.arrays[name]]


def sentences(block, values):
    return [
        each.tolist() for each in np.split(np.array(values, object), np.cumsum(block.arrays["length"]))[:-1]
    ]


def texts_of(parse, n_texts):
    """The texts again, from the tokens and their spaces."""
    arrays, tokens = parse.block.arrays, strings(parse.block, "form")
    for first, size, form in zip(
        arrays["multiword.word"],
        arrays["multiword.size"],
        strings(parse.block, "multiword.form"),
        strict=True,
    ):
        tokens[first : first + size] = [*[None] * (size - 1), form]
    texts = [""] * n_texts
    for token, flags, text in zip(
        tokens, arrays["flags"], np.repeat(parse.text, arrays["length"]), strict=True
    ):
        if token is not None:
            texts[text] += token + " " * (not flags & Flag.NO_SPACE.value)
    return [text.removesuffix(" ") for text in texts]


def assert_trees(block):
    for heads, relations in zip(
        sentences(block, block.arrays["head"]), sentences(block, strings(block, "relation")), strict=True
    ):
        assert [head == 0 for head in heads] == [relation == "root" for relation in relations]
        assert heads.count(0) == 1
        reached = {0}
        while len(reached) <= len(heads):
            more = {word for word, head in enumerate(heads, 1) if head in reached} - reached
            assert more
            reached |= more


def test_new_text_is_parsed_just_as_its_treebank_is_read(parser):
    """Tokens with spaces and stops, both kinds of multiword token, crossing arcs, and the order of every table."""
    parse = parser.parse(TEXTS)
    assert contents(parse.block) == contents(read_part(HELD_OUT.encode(), "held out").block)
    assert texts_of(parse, len(TEXTS)) == TEXTS


def test_unknown_words_get_tags_and_lemmas_by_their_endings(parser):
    block = parser.parse(["Quoxen tirat du yarpen."]).block
    assert strings(block, "lemma") == ["quox", "tir", "de", "le", "yarp", "."]
    assert strings(block, "feats")[::4] == ["Number=Plur"] * 2
    assert block.arrays["head"].tolist() == [2, 0, 5, 5, 2, 2]


def test_any_tree_can_be_learned_however_its_arcs_cross(tmp_path):
    rng, lines, texts, expected = random.Random(0), [], [], []
    for sentence in range(6):
        order = rng.sample(range(1, 8), 7)
        heads = {word: rng.choice(order[:at] or [0]) for at, word in enumerate(order)}
        texts.append("\t".join(f"w{sentence}{word}" for word in range(1, 8)))
        expected += [heads[word] for word in range(1, 8)]
        for word, form in enumerate(texts[-1].split("\t"), 1):
            lines.append(f"{word}\t{form}\t_\t_\t_\t_\t{heads[word]}\tdep\t_\tSpaceAfter=No\n")
        lines.append("\n")
    block = FastParser(written(tmp_path, "".join(lines) * 30)).parse(texts, pretokenized=True).block
    assert block.arrays["head"].tolist() == expected
    assert set(block.arrays["flags"]) == {Flag.HAS_TREE | Flag.NO_LEMMA}


PIECES = st.sampled_from(
    [" ", "\n", ".", "du", "Du", "San Pol", "St.", "tiratlo", "\xa0", "\0", "\ufeff", "\ud800", "İ"]
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.lists(PIECES | st.text(max_size=4), max_size=20).map("".join), max_size=4), st.integers(2, 9)
)
def test_any_text_keeps_its_characters_and_gets_trees(parser, texts, longest):
    parse = parser.parse(texts, max_sentence_length=longest)
    blanks = dict.fromkeys([*range(32), *range(127, 160), 0xFEFF], " ")
    assert texts_of(parse, len(texts)) == [" ".join(text.translate(blanks).split()) for text in texts]
    assert_trees(parse.block)
    assert all(strings(parse.block, "lemma"))
    assert parse.block.arrays["length"].min(initial=1) >= 1


def test_a_text_is_parsed_alike_in_any_company_thread_and_variant(parser, monkeypatch):
    texts = [*TEXTS[:5], "3.", "a b. San", "Pol St.", "", "(du) 7.", "of tiratlo.Bak"]

    def rows(texts):
        block = parser.parse(texts).block
        columns = [
            *(strings(block, name) for name in ("form", "lemma", "feats", "relation")),
            block.arrays["head"],
        ]
        return list(zip(*columns, strict=True))

    together = rows(texts)
    for variant in SUPPORTED:
        monkeypatch.setenv("SYNTACTIC_W2V_SIMD", variant)
        with ThreadPoolExecutor(3) as pool:
            assert [row for each in pool.map(rows, ([text] for text in texts)) for row in each] == together


@pytest.mark.parametrize(("longest", "lengths"), [(200, [200] * 25), (5000, [5000])])
def test_a_line_of_5000_words(parser, longest, lengths):
    parse = parser.parse(["a", "\t".join(["bak"] * 5000)], max_sentence_length=longest, pretokenized=True)
    assert parse.block.arrays["length"].tolist() == [1, *lengths]
    assert parse.text.tolist() == [0] + [1] * len(lengths)
    assert parse.continues.tolist() == [False, False] + [True] * (len(lengths) - 1)
    if longest == 200:
        assert_trees(parse.block)
    assert parse.block.arrays["head"].tolist().count(0) == 1 + len(lengths)


def test_given_tokens_and_sentences_are_kept(parser):
    parse = parser.parse(["du\tSan Pol\t.\tBak\n\nx.", "", "y"], pretokenized=True)
    assert sentences(parse.block, strings(parse.block, "form")) == [
        ["du", "San Pol", ".", "Bak"],
        ["x."],
        ["y"],
    ]
    assert parse.text.tolist() == [0, 0, 2]


def test_agreement_counts_what_differs(parser, tmp_path):
    assert set(parser.agreement(written(tmp_path, HELD_OUT))) == {1}
    # It finds "Bak tirat ." and "Dum vosat !", where this has one sentence, a longer token, and other choices.
    rows = "1 Bak bak NOUN _ _ 2 obj _ _|2 tirat tir VERB _ _ 0 root _ SpaceAfter=No|3 . . PUNCT _ _ 2 punct _ _|"
    rows += "4 Dum dum X _ _ 2 nsubj _ _|5 vosat! vos VERB _ _ 2 conj _ _||"
    found = parser.agreement(written(tmp_path, rows.replace(" ", "\t").replace("|", "\n")))
    assert found == pytest.approx((8 / 11, 2 / 3, 6 / 11, 8 / 11, 4 / 8, 2 / 8))


def test_learning_repeats_on_any_number_of_workers(parser, tmp_path):
    corpus = Corpus.from_conllu(written(tmp_path, TRAINING))
    assert FastParser(corpus, workers=3).fingerprint == parser.fingerprint
    assert FastParser(corpus, seed=1).fingerprint != parser.fingerprint


def test_lost_spaces_are_guessed_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="SpaceAfter=No"):
        parser = FastParser(written(tmp_path, TRAINING.replace("SpaceAfter=No", "_")))
    assert parser.agreement(written(tmp_path, HELD_OUT)).tokens == 1


def test_one_word_is_enough_to_learn_from(tmp_path):
    parser = FastParser(written(tmp_path, "1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No\n\n"))
    parse = parser.parse(["Go on, go."])
    assert texts_of(parse, 1) == ["Go on, go."]
    assert_trees(parse.block)


def test_what_cannot_teach_or_be_parsed_is_refused(parser):
    with pytest.raises(ValueError, match="needs a corpus with trees"):
        FastParser(Corpus.from_tokens([["no", "trees"]]))
    with pytest.raises(TypeError, match="list of strings"):
        parser.parse("One text.")


def test_files_and_pickles_keep_everything(parser, tmp_path):
    parser.save(tmp_path / "xx.parser")
    for copy in (FastParser.load(tmp_path / "xx.parser"), pickle.loads(pickle.dumps(parser))):
        assert (copy.fingerprint, copy.lang, repr(copy)) == (parser.fingerprint, "xx", repr(parser))
        assert contents(copy.parse(TEXTS).block) == contents(parser.parse(TEXTS).block)


def test_a_parser_of_version_1_still_parses():
    parser = FastParser.load(ROOT / "tests" / "saved" / "fast-parser-1.parser")
    assert contents(parser.parse(TEXTS).block) == contents(read_part(HELD_OUT.encode(), "held out").block)


def test_a_damaged_file_is_refused(parser, tmp_path):
    parser.save(path := tmp_path / "xx.parser")
    data = path.read_bytes()
    for damaged in (data[: len(data) // 2], data[:-50_000] + bytes(999) + data[-49_001:], b""):
        path.write_bytes(damaged)
        with pytest.raises(FormatError, match="truncated, damaged"):
            FastParser.load(path)


def test_arrays_that_do_not_fit_are_refused_though_their_checksums_hold(parser, tmp_path):
    parser.save(path := tmp_path / "xx.parser")
    content, arrays = load_archive(path, FAST_PARSER)
    save_archive(path, FAST_PARSER, content, {name: arrays[name] for name in list(arrays)[:-1]})
    with pytest.raises(FormatError, match="missing"):
        FastParser.load(path)
    for name, array in arrays.items():
        if array.size and not name.endswith(("keys", "rows")):  # Those may hold any value.
            wrong = array.copy()
            wrong.flat[-1] = -9999 if array.dtype.kind == "i" else 2**31
            with pytest.raises(FormatError, match="truncated, damaged"):
                FastParser.__new__(FastParser).__setstate__((content, arrays | {name: wrong}))


def test_half_of_a_real_treebank_teaches_the_rest(shared_data):
    corpus = Corpus.from_conllu(shared_data / "treebanks" / "fr_gsd-ud-test.conllu")
    found = FastParser(corpus[:300]).agreement(corpus[300:])
    assert found.tokens > 0.97
    assert min(found.sentences, found.tags, found.lemmas) > 0.85
    assert found.heads > 0.65
