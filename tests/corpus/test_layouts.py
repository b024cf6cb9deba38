"""Other parsers' columns, and files that could be read silently and wrongly."""

import gzip

import pytest
from click.testing import CliRunner

from syntactic_w2v.cli import compile as compile_command
from syntactic_w2v.corpus import Corpus, Word, open_corpus
from syntactic_w2v.corpus.roles import semantic_roles
from syntactic_w2v.errors import InputError
from tests.systems import needs_links

from .samples import RICH, conllu, forms, tree

# "Owls eat mice" in each layout.
LAYOUTS = {
    "nlp4j": """
        1 Owls owl NNS pos2=NNP 2 nsubj 2:A0 O
        2 eat eat VBP pb=eat.01 0 root _ O
        3 mice mouse NNS _ 2 dobj 2:A1 O""",
    "corenlp": """
        1 Owls owl NNS O 2 nsubj
        2 eat eat VBP O 0 root
        3 mice mouse NNS O 2 dobj""",
    "conllx": """
        1 Owls owl N NNS _ 2 nsubj 3 other
        2 eat eat V VBP _ 0 root 0 root
        3 mice mouse N NNS _ 2 dobj 2 dobj""",
    "conll2009": """
        1 Owls _ owl NNS XX _ _ _ 2 _ nsubj _ _ A0
        2 eat _ eat VBP XX _ _ _ 0 _ root Y eat.01 _
        3 mice _ mouse NNS XX _ _ _ 2 _ dobj _ _ A1""",
    "up1": """
        1 Owls owl NOUN NNS _ 2 nsubj _ _ A0
        2 eat eat VERB VBP _ 0 root Y eat.01 _
        3 mice mouse NOUN NNS _ 2 dobj _ _ A1""",
    "vertical": """
        <s>
        Owls owl NNS 1 2 nsubj
        eat eat VBP 2 0 root
        mice mouse NNS 3 2 dobj
        </s>""",
}
OWLS = [
    ("Owls", "owl", "NNS", 2, "nsubj"),
    ("eat", "eat", "VBP", 0, "root"),
    ("mice", "mouse", "NNS", 2, "dobj"),
]


def roles(corpus):
    found = semantic_roles(corpus.span(0, len(corpus)))
    return [
        (argument, predicate, found.names[label])
        for argument, predicate, label in zip(*found[:3], strict=True)
    ]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_when_named_and_named_when_not(read, written, name):
    text = conllu(LAYOUTS[name]) * 2
    corpus = read(text, columns=name)
    assert [[(w.form, w.lemma, w.xpos, w.head, w.relation) for w in each] for each in corpus] == [OWLS, OWLS]
    if name in ("nlp4j", "conll2009", "up1"):
        assert roles(corpus) == [(0, 1, "A0"), (2, 1, "A1"), (3, 4, "A0"), (5, 4, "A1")]
    elif name != "conllx":  # By the rules, from Penn's tags.
        assert roles(corpus) == [(0, 1, "ARG0"), (2, 1, "ARG1"), (3, 4, "ARG0"), (5, 4, "ARG1")]
    assert read(written(corpus)).fingerprint == corpus.fingerprint
    assert (
        read("\ufeff" + text.replace("\n", "\t\r\n"), columns=name.upper()).fingerprint == corpus.fingerprint
    )
    for on_error in ("raise", "skip"):
        with pytest.raises(InputError, match=rf'in\.conllu:\d: .*pass columns="{name}"\.$'):
            read(text, on_error=on_error)


def test_clearnlp_names_a_predicate_by_its_lemma_where_it_has_no_frame(read, written):
    text = conllu(
        "1 I I PRP _ 2 nsubj 2:A0=PAG;3:A0\n2 tried try VBD pb=try.01 0 root _\n3 go go VB _ 2 xcomp 2:A1"
    )
    corpus = read(text, columns="clearnlp")
    assert roles(corpus) == [(0, 1, "A0=PAG"), (0, 2, "A0"), (2, 1, "A1")]
    assert [line.split("\t")[10] for line in written(corpus).strip().split("\n")] == ["_", "try.01", "go"]
    with pytest.raises(InputError, match="'9:A1' is not a list of roles"):
        read(text.replace("2:A1", "9:A1"), columns="clearnlp")


@pytest.mark.usefixtures("small_sizes")
def test_a_vertical_file_with_its_own_columns_keeps_documents_and_spaces(read):
    sentence = "<s n='1'>\n#\tSYM\t#\n<g/>\n<\tSYM\t<\n<hi>\nup\tRB\tup\n</hi>\n</s>\n"
    text = "".join(
        f'<doc id="d{n}" by="A &amp; B">\n<text year="{n}">\n{sentence * 9}</text>\n</doc>\n'
        for n in range(9)
    )
    corpus = read(f"<corpus>\n{text}</corpus>", columns=["word", "tag", "lemma"])
    assert forms(corpus) == [["#", "<", "up"]] * 81
    assert corpus[80].span.space_after.tolist() == [False, True, True]
    assert corpus.documents.drop(columns="file").to_dict("records") == [
        {"id": f"d{n}", "by": "A & B", "year": n} for n in range(9)
    ]
    assert read(text, columns="vertical").fingerprint == corpus.fingerprint


def vertical(order, rows="Geese NNS goose, crossed VBD cross, the DT the, yard NN yard, . SENT ."):
    """A sentence with these of the columns word, tag and lemma."""
    lines = ["\t".join(row.split()[column] for column in order) for row in rows.split(", ")]
    return "<s>\n" + "\n".join(lines) + "\n</s>\n"


@pytest.mark.parametrize(
    ("order", "first"),
    [
        ((0, 1, 2), ("Geese", "goose", "NNS")),
        ((0, 2, 1), ("Geese", "goose", "NNS")),
        ((0, 1), ("Geese", "Geese", "NNS")),
        ((0, 2), ("Geese", "goose", "_")),
        ((0,), ("Geese", "Geese", "_")),
    ],
)
def test_a_vertical_file_without_trees_is_read_with_its_columns_in_either_order(
    read, order, first, monkeypatch
):
    monkeypatch.setattr("syntactic_w2v.corpus.pieces.PIECE_BYTES", 1000)
    text = vertical(order) * 400 + vertical(order, "Geese NNS goose") * 50  # The file's start decides.
    corpus = read(text, columns="vertical")
    assert (len(corpus), {(s[0].form, s[0].lemma, s[0].xpos) for s in corpus}) == (450, {first})
    assert read("\ufeff" + text.replace("\n", "\t\r\n"), columns="vertical").fingerprint == corpus.fingerprint
    assert read(text.replace("\n", "  \n"), columns="vertical").fingerprint == corpus.fingerprint
    with pytest.raises(InputError, match='pass columns="vertical"'):
        read(text)


def test_a_parsed_vertical_file_may_have_its_tags_before_its_lemmas(read):
    text = vertical(range(6), "Owls NNS owl 1 2 nsubj, eat VBP eat 2 0 root, mice NNS mouse 3 2 dobj")
    assert [(w.form, w.lemma, w.xpos, w.head, w.relation) for w in read(text, columns="vertical")[0]] == OWLS


@pytest.mark.parametrize(
    "text",
    [
        vertical((0, 1, 1)),
        vertical((0, 2, 2)),
        vertical((0, 1, 2, 1)),
        vertical((0, 1, 2)).replace("\t", " "),
    ],
)
def test_unclear_columns_of_a_vertical_file_are_not_guessed(read, text):
    with pytest.raises(InputError, match=r'not clear what the columns.*pass columns="FORM,XPOS,LEMMA"'):
        read(text, columns="vertical")


@pytest.mark.parametrize("columns", ["vertical", "FORM,XPOS,LEMMA"])
def test_entities_are_decoded_once_in_a_vertical_file_and_never_in_conllu(read, columns):
    meanings = {
        "AT&amp;T": "AT&T",
        "&quot;": '"',
        "&lt;s&gt;": "<s>",
        "caf&eacute;": "caf\xe9",
        "it&#39;s&#x21;": "it's!",
        "&amp;lt;": "&lt;",
        "a&#10;b": "a b",
        **{same: same for same in ("&", "R&notation", "&notit;", "&#1;")},
    }
    text = vertical(range(3), ", ".join(f"{word} &apos;&apos; {word}" for word in meanings)) * 2
    for sentence in read(text, columns=columns):
        assert [(w.form, w.lemma, w.xpos) for w in sentence] == [(w, w, "''") for w in meanings.values()]
    assert forms(read(tree(0, form="a&amp;b"))) == [["a&amp;b"]]


def test_a_vertical_file_with_bare_carriage_returns_is_refused_for_those(read):
    with pytest.raises(InputError, match="carriage return"):
        read(vertical(range(3)).replace("\n", "\r"), columns="vertical")


def test_treetaggers_unknown_lemma_is_no_lemma(read):
    text = vertical(range(3)) + vertical(range(3), "Zorp NP <unknown>")
    assert read(text, columns="vertical")[1][0].lemma == "Zorp"


def test_a_head_of_minus_one_is_blank_in_conll2009_alone(read):
    text = conllu("1 Owls _ owl _ NNS _ _ -1 2 _ SBJ _ _\n2 eat _ eat _ VBP _ _ -1 0 _ ROOT _ _")
    assert [(w.head, w.relation) for w in read(text, columns="conll2009")[0]] == [(2, "SBJ"), (0, "ROOT")]
    unparsed = text.replace("-1\t2", "-1\t-1").replace("-1\t0", "-1\t-1")
    assert "head" not in read(unparsed, columns="conll2009").columns
    for each in text, unparsed:
        with pytest.raises(InputError, match='pass columns="conll2009"'):
            read(each)
    with pytest.raises(InputError, match="HEAD '-1' is not"):
        read(conllu("1 Owls owl NNS O -1 root"), columns="corenlp")


@pytest.mark.usefixtures("small_sizes")
def test_conllu_plus_declares_its_columns_for_the_whole_file(read):
    header = "# global.columns = ID FORM UPOS XPOS LEMMA HEAD DEPREL PARSEME:MWE\n"
    text = header + conllu("1 Frogs NOUN NNS frog 0 root 1:VID") * 200
    assert set(read(text * 2)) == {read(text)[0]}
    assert list(read(text)[199]) == [Word("Frogs", "frog", "NOUN", "NNS", "_", 0, "root")]
    with pytest.raises(InputError, match=r":402: These columns are not those that the file began with"):
        read(text + text.replace("UPOS XPOS", "XPOS UPOS"))
    with pytest.raises(InputError, match="must include FORM"):
        read("# global.columns = ID UP:PRED\n1\t_\n")
    standard = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"
    assert read(standard + RICH).fingerprint == read(RICH).fingerprint


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("nlp4", "Did you mean 'nlp4j'"),
        (["ID", "FORM", "LEMA"], "Did you mean 'LEMMA'"),
        (["ID", "LEMMA"], "must include FORM"),
        (["FORM", "WORD"], "Two of the columns stand for FORM"),
        (["FORM", "PRED", "HEAD"], "PRED must be the last"),
        ("corenlp", 'pass columns="conllu"'),
    ],
)
def test_wrong_columns_are_refused(read, columns, message):
    with pytest.raises(ValueError, match=message):
        read(RICH, columns=columns)


def test_a_skip_that_would_drop_everything_is_not_advised(read, tmp_path):
    with pytest.raises(InputError, match="No sentence could be read") as caught:
        read("Some plain text.\n")
    assert "skip" not in caught.value.message
    with pytest.raises(InputError, match="give plain text as corpus_file="):
        open_corpus(tmp_path / "in.conllu")


def test_the_compile_command_takes_columns_and_a_language(tmp_path):
    (tmp_path / "in.tsv").write_text(conllu(LAYOUTS["nlp4j"]))
    arguments = [str(tmp_path), "-o", str(tmp_path / "out"), "--lang", "EN"]
    assert 'pass --columns "nlp4j"' in str(CliRunner().invoke(compile_command.command, arguments).exception)
    CliRunner().invoke(compile_command.command, [*arguments, "--columns", "ID,FORM,_,_,_,HEAD,DEPREL,_,_"])
    assert Corpus.load(tmp_path / "out").lang == "en"
    assert [word.head for word in Corpus.load(tmp_path / "out")[0]] == [2, 0, 2]


def test_a_blank_eleventh_column_is_not_propbank(read):
    text = conllu("1 Bees bee NOUN _ _ 2 nsubj _ _\n2 sting sting VERB _ _ 0 root _ _")
    assert roles(read(text.replace("_\n", "_\t_\n"))) == roles(read(text)) == [(0, 1, "ARG0")]


def test_a_treebank_without_all_or_some_of_its_words_is_refused(read):
    blank = conllu("1 _ _ NOUN _ _ 2 nsubj _ _\n2 _ _ VERB _ _ 0 root _ _\n3 . . PUNCT _ _ 2 punct _ _")
    with pytest.raises(InputError, match=r":1: .*words have been taken out.*Restore them first\.$"):
        read(blank * 3)
    partly = tree(0) + blank + tree(0) + conllu("1 _ _ INTJ _ _ 0 root _ _")
    with pytest.raises(InputError, match=r':3: .*words have been taken out.*on_error="skip"'):
        read(partly)
    with pytest.warns(UserWarning, match="Skipped 2 faulty"):
        assert forms(read(partly, on_error="skip")) == [["w"], ["w"]]


def test_real_underscores_are_not_taken_for_stripped_words(read):
    rule = conllu("1 _ _ SYM _ _ 0 root _ _\n2 _ _ PUNCT _ _ 1 dep _ _\n3 _ _ X _ _ 1 punct _ _")
    gaps = conllu("1 _ _ NOUN _ _ 2 nsubj _ _\n2 is be VERB _ _ 0 root _ _\n3 _ _ NOUN _ _ 2 obj _ _")
    assert len(read(rule * 30 + gaps + conllu("1 _ _ NOUN _ _ 0 root _ _"))) == 32


def test_tokens_of_white_space_give_way_to_their_dependents(read, written):
    text = conllu("""
        1 ~~ _ SPACE _ _ 0 root _ _
        2 Snow _ NOUN _ _ 3 nsubj 3:x|4:nsubj SpaceAfter=No
        3 @ _ SPACE _ _ 4 dep _ _
        4 melts _ VERB _ _ 1 dep _ _

        1 ~ _ SPACE _ _ 0 root _ _
    """).replace("@", "\u00a0")
    assert written(read(text)) == conllu("1 Snow _ NOUN _ _ 2 nsubj 2:nsubj _\n2 melts _ VERB _ _ 0 root _ _")


@pytest.mark.parametrize(
    ("word", "is_punct"),
    [
        ("! _ PUNCT _ _ 0 dep", True),
        ("! _ SYM _ _ 0 punct", False),
        (", _ _ , _ 0 punct", True),
        ("% _ N _ _ 0 P", True),
        ("-LRB- _ _ _ _ 0 _", True),
        ("`` _ . _ _ 0 dep", True),
        ("。 _ _ _ _ 0 _", True),
        ("% _ _ NN _ 0 pobj", False),
        ("' _ _ POS _ 0 possessive", False),
        ("a.m. _ _ _ _ 0 _", False),
    ],
)
def test_punctuation_is_known_without_ud_tags(read, word, is_punct):
    assert read(conllu(f"1 {word} _ _"))[0].span.is_punct.tolist() == [is_punct]


@needs_links
def test_a_file_is_read_once_however_it_is_reached(tmp_path):
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1/a.conllu").write_text(tree(0))
    (tmp_path / "v1/a.conllu.gz").write_bytes(gzip.compress(tree(0).encode()))
    (tmp_path / "b.conllu").symlink_to("v1/a.conllu")
    (tmp_path / "latest").symlink_to("v1")
    (tmp_path / "v1/up").symlink_to("..")
    for source in (tmp_path, f"{tmp_path}/*", sorted(tmp_path.iterdir()), sorted(tmp_path.glob("v1/a*"))):
        assert len(Corpus.from_conllu(source)) == 1
    (tmp_path / "v1/a.conllu.gz").write_bytes(gzip.compress(tree(0, 1).encode()))
    with pytest.raises(InputError, match=r"a\.conllu\.gz: .*copy of .*a\.conllu, but they differ"):
        Corpus.from_conllu(tmp_path)
    assert len(Corpus.from_conllu(sorted(tmp_path.glob("v1/a*")))) == 2
