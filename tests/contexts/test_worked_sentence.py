"""The young pilot wants to land her small plane near a river today."""

import pytest

from syntactic_w2v import Corpus, show_pairs
from tests.contexts.treebanks import treebank


def contexts_of(word, sentence, context, **options):
    return " ".join(other for own, other in show_pairs(context, sentence, **options) if own == word)


# The context, the word, its contexts in UD and, where they differ, in ClearNLP.
CASES = [
    ("window", "land", "the young pilot wants to her small plane near a", None),
    ("w2v(2)", "today", "a river", None),
    ("leftwindow(2)", "land", "wants to", None),
    ("rightwindow(2)", "land", "her small", None),
    ("positional(2)", "land", "-2_wants -1_to +1_her +2_small", None),
    ("head", "river", "land", "near"),
    ("head", "wants", "", None),
    ("dep1", "land", "to plane river today", "to plane near today"),
    ("dep1", "wants", "pilot land", None),
    (
        "dep2",
        "wants",
        "the young pilot to land plane river today",
        "the young pilot to land plane near today",
    ),
    (
        "dep2h",
        "land",
        "wants to her small plane near a river today",
        "wants to her small plane near river today",
    ),
    ("sib1", "plane", "to river", "to near"),
    ("sib1", "land", "pilot", None),
    ("sib2", "to", "plane river", "plane near"),
    ("allsib", "to", "plane river today", "plane near today"),
    ("sib1dep1", "plane", "to her small river", "to her small near"),
    (
        "sib1dep2",
        "land",
        "pilot to her small plane near a river today",
        "pilot to her small plane near river today",
    ),
    ("sib2dep1", "plane", "to her small river today", "to her small near today"),
    ("ancestors(3)", "a", "wants land river", "land near river"),
    ("tree(2)", "plane", "wants to land her small river today", "wants to land her small near today"),
    ("srl1", "pilot", "wants land", None),
    ("srl1", "river", "land", None),
    ("srl1", "small", "", None),
    ("srl1.labelled()", "pilot", "ARG0I_wants ARG0I_land", None),
    ("srl1.inverted().labelled()", "wants", "ARG0_pilot ARG1_land", None),
    ("roles", "land", "ARG0_pilot ARG1I_wants ARG1_plane ARGM-LOC_river ARGM-TMP_today", None),
    ("roles.only(relation=ARG1)", "land", "ARG1I_wants ARG1_plane", None),
    (
        "deps",
        "land",
        "xcompI_wants mark_to obj_plane obl:near_river obl:tmod_today",
        "xcompI_wants aux_to dobj_plane prep:near_river npadvmod_today",
    ),
    ("deps", "river", "obl:nearI_land det_a", "prep:nearI_land det_a"),
    ("deps", "near", "", None),
    ("deps.unlabelled()", "river", "land a", None),
    ("deps.only(relation=[obl, prep])", "land", "obl:near_river obl:tmod_today", "prep:near_river"),
    ("dep2.labelled().only(upos=ADJ)", "wants", "nsubj>amod_young", None),
    ("sib1.labelled()", "young", "amodI>det_the", None),
    ("window(1).token(upos)", "land", "PART PRON", None),
    ("head.token(lemma) + head.token(relation)", "plane", "land xcomp", None),
]


@pytest.mark.parametrize(("context", "word", "in_ud", "in_clearnlp"), CASES)
def test_contexts_of_a_word(ud, clearnlp, context, word, in_ud, in_clearnlp):
    assert contexts_of(word, ud, context) == in_ud
    assert contexts_of(word, clearnlp, context) == (in_clearnlp or in_ud)


@pytest.mark.parametrize(
    ("context", "weights"),
    [
        ("window", [1, 0.8, 0.6, 0.4, 0.2]),
        ("window(3, uniform)", [1, 1, 1]),
        ("window(4, harmonic)", [1, 1 / 2, 1 / 3, 1 / 4]),
        ("window(4) + 0.9 * head", [1, 0.9, 0.5, 0.25]),
        ("3 * window(2)", [3, 1.5]),
    ],
)
def test_weights_of_the_first_word(ud, context, weights):
    shown = show_pairs(context, ud)
    assert [x for (word, _), x in zip(shown, shown.weights, strict=True) if word == "the"] == pytest.approx(
        weights
    )


def test_punctuation_and_case_can_be_kept(ud):
    assert contexts_of("land", ud, "sib1", keep_punct=True) == "pilot ."
    assert contexts_of("pilot", ud, "dep1", token="form") == "The young"
    assert contexts_of("want", ud, "dep1", token="lemma", context_token="upos") == "NOUN VERB"


def test_deps_gives_levy_and_goldbergs_example(tmp_path):
    sentence = treebank(
        tmp_path,
        "Australian ADJ 2 amod, scientist NOUN 3 nsubj, discovers VERB 0 ROOT, star NOUN 3 dobj, "
        "with ADP 3 adpmod, telescope NOUN 5 adpobj",
    )[0]
    assert contexts_of("discovers", sentence, "deps") == "nsubj_scientist dobj_star adpmod:with_telescope"
    assert contexts_of("scientist", sentence, "deps") == "amod_australian nsubjI_discovers"
    assert contexts_of("telescope", sentence, "deps") == "adpmod:withI_discovers"


def test_a_feature_as_the_token_skips_words_without_it(tmp_path):
    words = "those DET 3 det Number=Plur|PronType=Dem, old ADJ 3 amod Degree=Pos, ships NOUN 0 root"
    assert show_pairs("dep1.token('feats:Number')", treebank(tmp_path, words)[0]) == [
        ("ships", "Number=Plur")
    ]


def test_token_lists_are_taken_as_given():
    assert show_pairs("rightwindow(1)", ["Hi", ",", "Bo"]) == [("Hi", ","), (",", "Bo")]


def test_a_path_of_more_than_six_steps_is_far(tmp_path):
    chain = treebank(tmp_path, ", ".join(f"w{n} X {n} r{n}" for n in range(8)))[0]
    labelled = contexts_of("w0", chain, "descendants(7).labelled()").split()
    assert labelled[-2:] == ["r1>r2>r3>r4>r5>r6_w6", "far_w7"]


@pytest.mark.parametrize("context", ["dep2h", "srl1", "deps", "window + sib1", "window.only(relation=obj)"])
def test_a_syntactic_context_needs_trees(context):
    with pytest.raises(ValueError, match=r"dependency trees.*Corpus.from_text"):
        show_pairs(context, Corpus.from_tokens([["a", "b"]])[0])


@pytest.mark.parametrize("sentence", ["a string", [], [["a", "b"]], None])
def test_only_one_sentence_is_shown(sentence):
    with pytest.raises(TypeError, match="Expected one sentence"):
        show_pairs("window", sentence)


def test_pairs_print_as_a_table():
    assert repr(show_pairs("rightwindow(2)", ["a", "bb", "c"])) == "a:  bb, c (0.5)\nbb: c"
    assert repr(show_pairs("window", ["a"])) == "window gives no pairs on this sentence."


def test_deps_folds_the_prepositions_of_tiger(tmp_path):
    clause = "Er PRON 2 sb, wohnt VERB 0 ROOT, IM ADP 2 mo, alten ADJ 5 nk, Haus NOUN 3 nk"
    sentence = treebank(tmp_path, f"{clause}, ohne ADP 5 mnr, Dach NOUN 6 nk")[0]
    assert contexts_of("haus", sentence, "deps") == "mo:imI_wohnt nk_alten mnr:ohne_dach"
    assert contexts_of("wohnt", sentence, "deps") == "sb_er mo:im_haus"
    assert contexts_of("ohne", sentence, "deps") == ""
