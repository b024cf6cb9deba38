import pytest
from hypothesis import given
from hypothesis import strategies as st

from syntactic_w2v import InputError
from syntactic_w2v.evaluation import load_similarity

EXPECTED = [("oak", "elm", 7.5), ("null", "void", 9.0), ("tea", "anvil", 0.25)]


def table(header, row, separator="\t"):
    """The expected pairs as a file: `row` is a template of cells that bars separate."""
    rows = [
        row.format(a=a, b=b, s=s, comma=str(s).replace(".", ","), n=n) for n, (a, b, s) in enumerate(EXPECTED)
    ]
    return "".join(line.replace("|", separator) + "\n" for line in [*header, *rows])


SHAPES = {
    "SimLex-999": table(
        ["word1|word2|POS|SimLex999|conc(w1)|conc(w2)|concQ|Assoc(USF)|SimAssoc333|SD(SimLex)"],
        "{a}|{b}|N|{s}|2.7|2.8|2|7.25|1|0.41",
    ),
    "WordSim-353": table(["Word 1|Word 2|Human (mean)"], "{a}|{b}|{s}", ","),
    "WordSim-353 with raters": table(["Word 1|Word 2|Human (mean)|1|2|3"], "{a}|{b}|{s}|9|6|8", ","),
    "WordSim-353 annotated": table(["#i = identical", "#t = related"], "t|{a}|{b}|{s}"),
    "gensim's": table(["# A title, with commas, too", "# Word 1|Word 2|Human (mean)"], "{a}|{b}|{s}"),
    "MEN natural": table([], "{a}|{b}|{s:f}", " "),
    "MEN lemma": table([], "{a}-n|{b}-j|{s:f}", " "),
    "SimVerb": table([], "{a}|{b}|V|{s}|HYPER/HYPONYMS"),
    "Rare Words": table([], "{a}|{b}|{s}|0|10|4").replace("\t4\n", "\n", 1),
    "pandas": table(["|similarity|word1|word2|relation"], "{n}|{s}|{a}|{b}|synonyms", ",") + "3,,,,\n",
    "pandas without names": table(["|0|1|2"], "{n}|{a}|{b}|{s}", ","),
    "pandas without names or index": table(["0|1|2"], "{a}|{b}|{s}", ","),
    "a graph's edges": table(["source|target|weight"], "{a}|{b}|{s}", " "),
    "a comma between the words": table([], "{a}, {b} {s}"),
    "comments": table(["# version 2", "#made by two raters"], "{a}|{b}|{s}") + "#end\n# fig\tash\t2\n",
    "second word first": table(["WORD2|SCORE|WORD1"], "{b}|{s}|{a}", ";"),
    "score first": table([], "{s}|{a}|{b}", ","),
    "German Excel": "\ufeff" + table(["Meine Liste||", "||", "Wort A|Wort B|Wert"], "{a}|{b}|{comma}\r", ";"),
    "quoted": table(['"first"|"second"|"rating"'], '"{a}"|"{b}"|"{comma}"', ", "),
}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "pairs.txt").write_bytes(text.encode())
        return list(load_similarity(tmp_path / "pairs.txt", **options))

    return read


@pytest.mark.parametrize("shape", SHAPES)
def test_each_published_shape(read, shape):
    assert read(SHAPES[shape]) == EXPECTED


@given(
    st.permutations(range(4)),
    st.sampled_from("\t;,"),
    st.lists(
        st.tuples(
            st.text("abé' -", min_size=1).map("x{}x".format), st.just("y"), st.floats(-10, 10, width=16)
        ),
        min_size=1,
    ),
)
def test_named_columns_in_any_order(tmp_path_factory, order, separator, triples):
    rows = [("word1", "word2", "score", "sd"), *((*triple, 1.5) for triple in triples)]
    path = tmp_path_factory.mktemp("order") / "pairs.csv"
    path.write_bytes("\n".join(separator.join(str(row[n]) for n in order) for row in rows).encode())
    assert list(load_similarity(path)) == triples


@pytest.mark.parametrize("separator", "\t,; ")
@pytest.mark.parametrize("first", ["#love", "love"])
def test_a_hashtag_is_a_word(read, separator, first):
    triples = [(first, "like", 8), ("#hate", "#love", 1), ("#1", "best", 7)]
    assert read("".join(separator.join(map(str, triple)) + "\n" for triple in triples)) == triples


def test_the_installed_sets_are_whole():
    assert (len(load_similarity()), len(load_similarity("wordsim353"))) == (999, 353)


def test_a_hyphen_is_a_tag_only_if_every_word_has_one(read):
    assert read("rock-n\troll\t5\n") == [("rock-n", "roll", 5)]


def test_ambiguous_columns_are_asked_for(read):
    text = table(["left|right|similarity|relatedness"], "{a}|{b}|1.5|{s}")
    with pytest.raises(InputError, match="Cannot tell which column holds the scores"):
        read(text)
    assert read(text, columns=("Left", 1, "relatedness")) == EXPECTED
    with pytest.raises(InputError, match="Its headings are: left, right"):
        read(text, columns=(0, 1, "gold"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no word pairs"),
        ("word1,word2,score\n", "no word pairs"),
        ("oak elm\n", "no word pairs"),
        ("oak,elm,1\n#fig,ash,n/a\nyew,box,3\n", "pairs.txt:2: The score 'n/a'"),
        *(
            (f"oak,elm,{score}\nfig,ash,2\nyew,box,3\n", "pairs.txt:1: This row has no score")
            for score in ["", "n/a", "inf", "7.5x", "about 7.5", "#DIV/0!", "?"]
        ),
        ("oak,elm,1\nfig,ash,high\nyew,box,3\n", "pairs.txt:2: The score 'high'"),
        ("oak,elm,1\nfig,ash,inf\nyew,box,3\n", "pairs.txt:2: The score 'inf'"),
        ("oak,elm,1\nfig,ash\nyew,box,3\n", "pairs.txt:2: Expected two words and a score"),
        ("word1,word2,score\noak,elm,7,5\n", "pairs.txt:2: This row has more cells"),
        ("oak,elm,7,5\nfig,ash,2,25\n", "which column holds the scores"),
        ("oak,elm,7\nfig,ash,2,25\nyew,box,3\n", "pairs.txt:2: This row has more cells"),
        ("oak,elm,fir,7\n", "which two columns hold the words"),
        ("word2,POS,SimLex999\nelm,N,7\n", "which two columns hold the words"),
    ],
)
def test_a_bad_file_is_named_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
