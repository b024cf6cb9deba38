import lzma
from itertools import pairwise

import pytest
from udtools.validator import Validator

from syntactic_w2v.corpus import Corpus
from syntactic_w2v.datasets import make_treebank

from .samples import RICH, conllu, forms


def test_all_that_is_kept_is_written_back(read, written):
    assert written(read(RICH)) == RICH


SPACED = conllu("""
    # newdoc id = a
    # year = 1900
    # newpar
    # sent_id = 1
    # text = (Au secours)
    1 ( ( PUNCT _ _ 4 punct _ SpaceAfter=No
    2-3 Au _ _ _ _ _ _ _ _
    2 À à ADP _ _ 4 case _ _
    3 le le DET _ _ 4 det _ _
    4 secours secours NOUN _ _ 0 root _ SpaceAfter=No
    5 ) ) PUNCT _ _ 4 punct _ SpaceAfter=No

    # sent_id = 2
    # text = du!
    1-2 du _ _ _ _ _ _ _ SpaceAfter=No
    1 de de ADP _ _ 0 root _ _
    2 le le DET _ _ 1 det _ _
    3 ! ! PUNCT _ _ 1 punct _ SpaceAfter=No
""")


def test_spaces_give_the_text_back(read, tmp_path):
    corpus = read(SPACED.replace("SpaceAfter=No", "Gloss=x|SpaceAfter=No|Lang=fr"))
    corpus.to_conllu(tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text("utf-8") == SPACED
    assert corpus[1].span.space_after.tolist() == [True, False, False]
    assert "spaces" in corpus.columns - read(RICH).columns


def test_what_is_written_passes_level_2_of_the_ud_validator(read, tmp_path):
    def errors(corpus):
        corpus.to_conllu(path := tmp_path / "out.conllu")
        return not Validator(lang="ud", level=2, output=None).validate_files([str(path)]).passed()

    assert not errors(read(SPACED).take([0, 0]) + make_treebank(30))
    assert errors(read(SPACED.replace("NOUN", "noun")))


def test_the_suffix_chooses_compression(read, tmp_path):
    read(RICH).to_conllu(tmp_path / "new/out.conllu.xz")
    assert (
        lzma.decompress((tmp_path / "new/out.conllu.xz").read_bytes())
        .decode()
        .startswith("# newdoc id = first\n")
    )


def kept(text):
    """The lines of `text`, less trailing tabs, and all that a corpus drops of MISC and the comments."""
    rows = [line.rstrip("\t").split("\t") for line in text.split("\n")]
    return [
        [*row[:9], *row[10:], "SpaceAfter=No" in "".join(row[9:10]) and following != [""]]
        for row, following in pairwise(rows)
        if not row[0].startswith("#") or row[0].startswith("# newdoc")
    ]


@pytest.mark.parametrize("name", ["en_ewt-ud-dev", "en_ewt-up-dev", "fr_gsd-ud-test", "vi_vtb-ud-test"])
def test_real_treebanks_round_trip(shared_data, written, name):
    path = shared_data / "treebanks" / f"{name}.conllu"
    assert kept(written(Corpus.from_conllu(path))) == kept(path.read_bytes().decode())


def test_token_lists_become_conllu_without_trees(read, written):
    text = written(Corpus.from_tokens([["New York", "#"]]))
    assert text == "1\tNew York" + "\t_" * 8 + "\n2\t#" + "\t_" * 8 + "\n\n"
    assert forms(read(text)) == [["New York", "#"]]


@pytest.mark.parametrize("token", ["a\tb", "a\nb", "\r", "", "\ud800"])
def test_a_token_that_conllu_cannot_hold_is_refused(tmp_path, token):
    with pytest.raises(ValueError, match="CoNLL-U cannot hold the token"):
        Corpus.from_tokens([["fine", token]]).to_conllu(tmp_path / "out.conllu")
    assert not list(tmp_path.iterdir())
