import lzma

import pytest

from syntactic_w2v.corpus import Corpus

from .samples import RICH, forms


def test_all_that_is_kept_is_written_back(read, written):
    assert written(read(RICH)) == RICH


def test_the_suffix_chooses_compression(read, tmp_path):
    read(RICH).to_conllu(tmp_path / "new/out.conllu.xz")
    assert (
        lzma.decompress((tmp_path / "new/out.conllu.xz").read_bytes())
        .decode()
        .startswith("# newdoc id = first\n")
    )


def kept(text):
    """The lines of `text`, less MISC, trailing tabs and the comments that a corpus drops."""
    rows = [line.rstrip("\t").split("\t") for line in text.split("\n")]
    return [row[:9] + row[10:] for row in rows if not row[0].startswith("#") or row[0].startswith("# newdoc")]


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
