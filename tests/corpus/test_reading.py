import conllu as conllu_package
import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v.corpus import Corpus, Word
from syntactic_w2v.corpus._conllu import ConlluReader
from syntactic_w2v.errors import InputError

from .samples import RICH, conllu, forms, random_treebank, tree

TREEBANKS = {
    "en_ewt-ud-dev": (2001, 25147, 359),
    "fr_gsd-ud-test": (416, 10018, 280),
    "vi_vtb-ud-test": (800, 11692, 0),
    "en_ewt-up-dev": (2002, 25148, 0),
}


def test_the_worked_sentence(worked_path):
    corpus = Corpus.from_conllu(worked_path)
    assert (corpus.n_sentences, corpus.n_words, len(corpus)) == (1, 14, 1)
    assert corpus[0][3] == Word("wants", "want", "VERB", "_", "_", 0, "root")
    assert str(corpus[0]) == "The young pilot wants to land her small plane near a river today ."
    assert corpus.columns == {"form", "lemma", "upos", "head", "relation"}


def test_ranges_and_empty_nodes_are_not_words(read):
    assert forms(read(RICH)) == [["Léa", "veut", "tout", "voir"], ["À", "le", "marché"], ["10 000", "#", "_"]]


def test_a_missing_lemma_reads_as_the_form(read):
    assert [word.lemma for word in read(RICH)[0]] == ["Léa", "vouloir", "tout", "voir"]
    without = read(tree(0, form="Dogs"))
    assert without[0][0].lemma == "Dogs"
    assert "lemma" not in without.columns


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(lambda text: "\ufeff" + text, id="BOM"),
        pytest.param(lambda text: text.replace("\n\n", "\n\n\ufeff"), id="files with BOMs, joined"),
        pytest.param(lambda text: "\n\n" + text.replace("\n\n", "\n\n\n\n"), id="extra blank lines"),
        pytest.param(lambda text: text.replace("\n\n", "\n \t\n"), id="blank lines with spaces"),
        pytest.param(lambda text: text.rstrip("\n"), id="no final newline"),
        pytest.param(lambda text: text.replace("\n", "\t\t\n"), id="padded by a spreadsheet"),
        pytest.param(lambda text: text.replace("\n", " \n"), id="trailing spaces"),
        pytest.param(lambda text: text.replace("\tVERB\t", "\t VERB \t"), id="padded tags"),
        pytest.param(lambda text: text.replace("\t_\t_\t3", "\t\t\t3"), id="empty for underscore"),
        pytest.param(
            lambda text: "# title\n\n" + text.replace("\n1\t", "\n# text = a\tb\n1\t"), id="comments"
        ),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(read, change):
    assert list(read(change(RICH))) == list(read(RICH))
    assert read(change(RICH)).columns == read(RICH).columns


GOOD = tree(2, 0)
FAULTS = {
    "cycle": (tree(0, 3, 4, 2), 2, "cycle"),
    "own head": (tree(0, 2), 2, "cycle"),
    "head out of range": (tree(0, 17), 2, "HEAD 17 is outside this sentence of 2 words"),
    "head past 32 bits": (tree(0, 2**32 + 1), 2, "HEAD '4294967297'"),
    "negative head": (tree(-1), 1, "HEAD '-1'"),
    "one head missing": (tree(0, "_", 1), 2, "HEAD is missing"),
    "ids out of order": (tree(0, 1, 1).replace("2\t", "3\t"), 2, "ID 3 is out of order: the next word is 2"),
    "ids from zero": (tree(0).replace("1\t", "0\t"), 1, "ID 0 is out of order"),
    "id not a number": (tree(0).replace("1\t", "one\t"), 1, "ID 'one'"),
    "too few columns": ("1\tw\tw\tX\n\n", 1, "10 columns.* has 4"),
    "spaces for tabs": (tree(0).replace("\t", " "), 1, "separated by tabs"),
    "empty form": (tree(0, form=""), 1, "FORM is empty"),
    "Latin-1": (tree(0, form="caf\udce9"), 1, "not UTF-8"),
    "CR alone": (tree(0, 1)[:-2].replace("\n", "\r") + "\n\n", 1, "carriage return"),
    "range past the end": (conllu("1-3 ab _ _ _ _ _ _ _ _")[:-1] + tree(0, 1), 1, "range 1-3"),
    "ranges overlap": (conllu("1-2 ab _ _ _ _ _ _ _ _")[:-1] * 2 + tree(0, 1), 2, "range 1-2"),
    "only an empty node": (conllu("0.1 a _ _ _ _ _ _ _ _"), 1, "no words"),
    "enhanced head outside": (conllu("1 a _ _ _ _ 0 root 5:obj _"), 1, "DEPS '5:obj'"),
    "enhanced without a label": (conllu("1 a _ _ _ _ 0 root 0 _"), 1, "DEPS '0'"),
    "frame without roles": (conllu("1 a _ _ _ _ 0 root _ _ go.01"), 1, "PropBank"),
    "roles without a frame": (conllu("1 a _ _ _ _ 0 root _ _ _ ARG0"), 1, "PropBank"),
}


@pytest.mark.parametrize(("bad", "line", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_an_error_with_its_line_or_is_skipped(read, bad, line, message):
    data = (GOOD + bad + GOOD).encode("utf-8", "surrogateescape")
    with pytest.raises(InputError, match=rf'in\.conllu:{3 + line}: .*{message}.*on_error="skip"'):
        read(data)
    with pytest.warns(UserWarning, match=rf"Skipped 1 faulty sentence\. .*in\.conllu:{3 + line}: "):
        corpus = read(data, on_error="skip")
    assert corpus.n_skipped == 1
    assert corpus.fingerprint == read(GOOD + GOOD).fingerprint


def test_sentences_without_a_blank_line_between_them(read):
    text = GOOD + GOOD[:-1] + GOOD
    with pytest.raises(InputError, match=":6: ID 1 starts a new sentence, with no blank line"):
        read(text)
    with pytest.warns(UserWarning, match="Skipped 2 faulty sentences"):
        assert len(read(text, on_error="skip")) == 1


def test_a_document_outlives_its_skipped_first_sentence(read, written):
    with pytest.warns(UserWarning, match="Skipped"):
        corpus = read(GOOD + "# newdoc id = b\n" + tree(1) + GOOD, on_error="skip")
    assert written(corpus) == GOOD + "# newdoc id = b\n" + GOOD


def test_nothing_left_is_an_error(read):
    for text in ["", "\n\n", "# only a comment\n"]:
        with pytest.raises(ValueError, match=r"in\.conllu holds no sentences"):
            read(text)
    with pytest.raises(InputError, match=r":1: .*Every sentence was skipped"):
        read("Plain text.\n", on_error="skip")
    with pytest.raises(InputError, match=":1: This line is not UTF-8"):
        read(GOOD.encode("utf-16"))


def test_no_heads_anywhere_is_a_corpus_without_trees(read, written):
    corpus = read(tree("_", "_"))
    assert corpus.parsed
    assert "head" not in corpus.columns
    assert corpus[0][0].head is None
    assert written(corpus) == tree("_", "_")
    with pytest.raises(ValueError, match="no dependency trees"):
        _ = corpus[0].span.head


@pytest.mark.usefixtures("small_sizes")
@pytest.mark.parametrize("n", [1, 150])
def test_sentences_with_and_without_trees_are_never_mixed(read, n):
    bare = tree("_", "_", form="bare") * n
    with pytest.raises(
        InputError, match=rf":1: This sentence has no heads, but the one at .*:{3 * n + 1} has"
    ):
        read(bare + GOOD)
    with pytest.raises(InputError, match=rf":{3 * n + 1}: This sentence has no heads"):
        read(GOOD * n + bare)
    with pytest.warns(UserWarning, match=f"Skipped {2 * n} faulty"):
        corpus = read(bare + GOOD + bare, on_error="skip")
    assert corpus.fingerprint == read(GOOD).fingerprint


def test_a_sentence_of_100_000_words(read):
    corpus = read(tree(*range(2, 100_001), 0))
    assert corpus[0].span.head.tolist() == [*range(1, 100_000), -1]


def is_sound(data):
    reader = ConlluReader()
    reader.feed(data)
    return reader.fault is None


@given(st.lists(st.integers(0, 6), min_size=1, max_size=6))
def test_exactly_the_forests_are_accepted(heads):
    def reaches_a_root(word):
        for _ in heads:
            word = heads[word - 1] if 0 < word <= len(heads) else word
        return word == 0

    assert is_sound(tree(*heads).encode()) == all(map(reaches_a_root, range(1, len(heads) + 1)))


def test_utf8_is_judged_as_python_judges_it():
    edges = [0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0]
    for form in (
        bytes([a, b, *tail])
        for a in range(0x80, 0x100)
        for b in edges
        for tail in [b"", b"\x80", b"\xbf\xbf"]
    ):
        data = tree(0, form="@").encode().replace(b"@", form)
        assert is_sound(data) == (form.decode("utf-8", "ignore").encode() == form), form


def words_by_the_conllu_package(text):
    def word(token):
        lemma = token["form"] if token["lemma"] == "_" else token["lemma"]
        feats = "|".join(map("=".join, token["feats"].items())) if token["feats"] else "_"
        return (
            token["form"],
            lemma,
            token["upos"],
            token["xpos"] or "_",
            feats,
            token["head"],
            token["deprel"],
        )

    return [[word(token) for token in s if isinstance(token["id"], int)] for s in conllu_package.parse(text)]


@pytest.mark.usefixtures("small_sizes")
def test_random_trees_read_as_the_conllu_package_reads_them(read):
    text = random_treebank(100)
    assert [list(sentence) for sentence in read(text)] == words_by_the_conllu_package(text)


@pytest.mark.parametrize("name", TREEBANKS)
def test_real_treebanks(shared_data, name):
    path = shared_data / "treebanks" / f"{name}.conllu"
    corpus = Corpus.from_conllu(path)
    assert (len(corpus), corpus.n_words, len(corpus.span(0, len(corpus)).multiword.first)) == TREEBANKS[name]
    assert [list(sentence) for sentence in corpus] == words_by_the_conllu_package(path.read_text("utf-8"))
