import gzip

import pytest

from syntactic_w2v import InputError
from syntactic_w2v.evaluation import load_analogies
from syntactic_w2v.storage import open_output

SECTIONS = ": rivers\nCairo Nile Rome Tiber\n: gram8-plural\nowl owls elk elks\n"
EXPECTED = [("rivers", "Cairo", "Nile", "Rome", ("Tiber",)), ("plural", "owl", "owls", "elk", ("elks",))]
MSR = [("JJ_JJR", "tall", "taller", "cold", ("colder",)), ("NN_NNPOS", "owl", "owl's", "elk", ("elk's",))]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        SECTIONS,
        "\ufeff" + SECTIONS.replace("\n", "\r\n"),
        SECTIONS.replace("\n", "\r"),
        "# My questions, version 2\n\n" + SECTIONS.replace("\n", "  \n\n"),
        SECTIONS.replace(": ", ":"),
        SECTIONS.replace(" ", "\t"),
        SECTIONS.replace("Cairo Nile Rome Tiber", "Cairo\tNile\tRome\tTiber"),
        ": rivers;;;\nCairo;Nile;Rome;Tiber\n;;;\n: gram8-plural;;;\nowl;owls;elk;elks\n",
        ",type,word1,word2,word3,target\n0,rivers,Cairo,Nile,Rome,Tiber\n1,gram8-plural,owl,owls,elk,elks\n",
        'Mine\n"Word 4";Word 1;Word 2;Word 3;Category\nTiber;Cairo;Nile;Rome;rivers\nelks;owl;owls;elk;plural',
    ],
)
def test_the_google_format_however_it_is_saved(tmp_path, text):
    analogies = load_analogies(write(tmp_path / "mine.txt", text))
    assert list(analogies) == EXPECTED
    assert analogies.name == "mine"


def test_a_compressed_file_without_sections_is_one_category(tmp_path):
    analogies = load_analogies(write(tmp_path / "msr.txt.gz", gzip.compress(b"tall\ttaller\tcold\tcolder\n")))
    assert list(analogies) == [("msr", "tall", "taller", "cold", ("colder",))]


def test_words_may_hold_spaces_or_look_like_marks(tmp_path):
    text = "New York\tHudson\tLe Havre\tSeine\n:)\t:(\t#yes\tkm/h\n#yes\t#no\tup\tdown\n"
    assert [question[1:] for question in load_analogies(write(tmp_path / "odd.tsv", text))] == [
        ("New York", "Hudson", "Le Havre", ("Seine",)),
        (":)", ":(", "#yes", ("km/h",)),
        ("#yes", "#no", "up", ("down",)),
    ]


@pytest.mark.parametrize(
    "text",
    [
        ": JJ_JJR\ntall taller cold colder\n: NN_NNPOS\nowl owl's elk elk's\n",
        "tall taller cold JJ_JJR colder\nowl owl's elk NN_NNPOS elk's\n",
    ],
)
def test_msr_in_one_file(tmp_path, text):
    analogies = load_analogies(write(tmp_path / "msr.txt", text))
    assert list(analogies) == MSR
    assert analogies.groups == {"adjectives": ("JJ_JJR",), "nouns": ("NN_NNPOS",)}


def test_msr_as_first_released(tmp_path):
    folder = tmp_path / "test_set"
    questions = write(folder / "word_relationship.questions", "tall taller cold\nowl owl's elk\n")
    write(folder / "word_relationship.answers", "JJ_JJR colder\nNN_NNPOS elk's\n")
    write(folder / "notes.txt", "Not questions.\n")
    assert list(load_analogies(questions)) == list(load_analogies(folder)) == MSR
    assert set(load_analogies(tmp_path).groups) == {"adjectives", "nouns"}
    write(folder / "word_relationship.answers", "JJ_JJR colder\n")
    with pytest.raises(InputError, match="1 answers for 2 questions"):
        load_analogies(folder)


def test_bats(tmp_path):
    write(tmp_path / "1_Inflection" / "I01 [noun - plural].txt", "owl\towls\nelk\telks\nox\toxen")
    write(
        tmp_path / "4_Lexicography" / "L01 [hypernyms].txt", "owl\tbird/night_hunter/\r\nelk\tdeer/animal\r\n"
    )
    for junk in ["metadata.json", "README.txt", "__MACOSX/a.txt", "1_Inflection/._I01.txt"]:
        write(tmp_path / junk, b"\0\xff")
    bats = load_analogies(tmp_path)
    assert bats.groups == {"1_Inflection": ("I01 [noun - plural]",), "4_Lexicography": ("L01 [hypernyms]",)}
    assert len(bats) == 3 * 2 + 2
    assert [question[1:] for question in bats][-2:] == [
        ("owl", "bird", "elk", ("deer", "animal")),
        ("elk", "deer", "owl", ("bird", "night_hunter")),
    ]


def test_two_files_of_one_name_are_not_merged(tmp_path):
    for group in ("english", "french"):
        write(tmp_path / group / "plural.txt", "c d\ne f\n")
    with pytest.raises(InputError, match="has the category 'plural' too"):
        load_analogies(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no questions"),
        (": empty\n", "no questions"),
        (SECTIONS + "one two three\n", r"bad.txt:5: Expected four words.* found 3"),
        ("x y\nc d\ne f g\n", "bad.txt:3: Expected a word and its answers"),
        ("insect/bug ant\ncanine/pet dog\n", "bad.txt:1: The answers come second"),
        ("word1,word2,word3,word4,type\na,,c,d,x\n", "bad.txt:2: The word2 cell is empty"),
        ("type,word2,word3,word4\nx,b,c,d\n", "bad.txt:1: This header needs word1"),
        ('e,f,g,h\n"e,f,g,h\n', "bad.txt:2: Its quotes"),
        (SECTIONS.encode("utf-16"), "Save the file as UTF-8"),
        (SECTIONS.encode("utf-16-le"), "Save the file as UTF-8"),
        pytest.param("a b c " + "d" * 100_000, "bad.txt:1: This line has over 100,000", id="long"),
        (b"PK\x05\x06" + bytes(18), "Unzip it"),
        pytest.param("".join(f"a{n} b{n}\n" for n in range(2000)), "limit is 2,000,000", id="too many"),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_analogies(write(tmp_path / "bad.txt", text))


@pytest.mark.parametrize("header", ["Word,Answers", "source,target", "Word 1,Word 2", "a,b", "0,1", "V1,V2"])
def test_a_header_above_word_pairs_is_not_a_pair(tmp_path, header):
    questions = load_analogies(write(tmp_path / "kinds.csv", f"{header}\nant, insect/bug\ncat, feline\n"))
    assert [question[3:] for question in questions] == [("cat", ("feline",)), ("ant", ("insect", "bug"))]


@pytest.mark.parametrize(
    "header", ["a b c d", "A B C D", "w1 w2 w3 w4", "word1 word2 word3 word4", "0 1 2 3"]
)
def test_a_header_above_questions_is_not_a_question_even_in_joined_files(tmp_path, header):
    text = 2 * f"\ufeff{header}\n{SECTIONS}"
    assert list(load_analogies(write(tmp_path / "mine.txt", text))) == [EXPECTED[0]] * 2 + [EXPECTED[1]] * 2


@pytest.mark.parametrize("above", [": letters\n", "e f g h\n"])
def test_letters_among_questions_are_words(tmp_path, above):
    assert load_analogies(write(tmp_path / "letters.txt", above + "a b c d\n"))[-1].a == "a"


def test_a_pair_below_the_first_is_never_a_header(tmp_path):
    assert len(load_analogies(write(tmp_path / "opposites.txt", "up down\nsource target\nin out\n"))) == 6


def test_answers_may_be_listed_with_commas(tmp_path):
    assert load_analogies(write(tmp_path / "kinds.txt", "cat\tpet\nant\tinsect, bug\n"))[0].answers == (
        "insect",
        "bug",
    )


@pytest.mark.parametrize("name", ["mine.questions", "mine.questions.zst"])
def test_a_lone_questions_file(tmp_path, name):
    with open_output(tmp_path / name) as stream:
        stream.write(SECTIONS.encode())
    assert list(load_analogies(tmp_path / name)) == list(load_analogies(tmp_path)) == EXPECTED
    assert load_analogies(tmp_path / name).name == "mine"
    with pytest.raises(InputError, match=r"Put msr\.answers beside it"):
        load_analogies(write(tmp_path / "msr.questions", "tall taller cold\n"))
