from itertools import count, repeat
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from syntactic_w2v.corpus.long_sentences import split_sentence
from syntactic_w2v.corpus.parsing import shards
from syntactic_w2v.corpus.parsing.reading import TextDocument, read_texts


def paragraphs(texts, longest, pretokenized=False, shard_size=30):
    with patch.object(shards, "LONGEST_PARAGRAPH", longest):
        cut = shards.cut_shards(
            shards.paragraphs_of(read_texts(texts, pretokenized), pretokenized), shard_size
        )
        return [paragraph for shard in cut for paragraph in shard.paragraphs]


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("It rains. Ask Dr. Lee about it", ["It rains.", "Ask Dr. Lee about it"]),
        ("It is.\nIt rains. So\nwe stay", ["It is.", "It rains. So\nwe stay"]),
        ("one line\nand then another line", ["one line", "and then another line"]),
        ("下雨了。" * 7, ["下雨了。" * 6, "下雨了。"]),
    ],
)
def test_a_long_paragraph_is_cut_where_a_sentence_most_surely_ends(text, pieces):
    found = paragraphs([text], 25)
    assert [paragraph.text for paragraph in found] == pieces
    assert not any(paragraph.ends_mid_sentence for paragraph in found)


@settings(max_examples=300)
@given(st.lists(st.text("ab .。\n", max_size=60), max_size=4), st.integers(3, 12), st.booleans())
def test_cutting_loses_nothing_and_leaves_nothing_empty(texts, longest, pretokenized):
    found = paragraphs(texts, longest, pretokenized)
    assert "".join("".join(p.text for p in found).split()) == "".join("".join(texts).split())
    assert all(0 < len(p.text) <= longest and p.text == p.text.strip() for p in found)
    assert [p.document for p in found if p.document] == [str(n) for n, t in enumerate(texts, 1) if t.strip()]
    assert [p.starts_mid_sentence for p in found[1:]] == [p.ends_mid_sentence for p in found[:-1]]


@given(st.text("ab \t\0\x1c\x85\xa0\u200b\u2028\u3000\ufeff", max_size=12), st.booleans())
def test_a_line_is_its_words_between_single_spaces(line, pretokenized):
    words = line.replace("\ufeff", "").replace("\0", " ").split()
    [document] = read_texts([line], pretokenized)
    assert document.lines == [("\t" if pretokenized else " ").join(words)]


def test_an_endless_paragraph_is_read_a_shard_at_a_time():
    read = count()
    lines = (line for line, _ in zip(repeat("x" * 99), read, strict=False))
    assert (
        next(shards.cut_shards(shards.paragraphs_of([TextDocument("1", lines)], False), 100_000)).size
        >= 100_000
    )
    assert next(read) < 1500


def test_a_long_sentence_is_cut_evenly_or_after_nearby_punctuation():
    assert split_sentence(list("abcdefghijk"), 10) == [slice(0, 5), slice(5, 11)]
    assert split_sentence(list("abcdef,hijk"), 10) == [slice(0, 7), slice(7, 11)]
    assert split_sentence(list(",bcdefghijk"), 10) == [slice(0, 5), slice(5, 11)]


@given(
    st.lists(st.tuples(st.sampled_from("a,"), st.integers(1, 3)), min_size=1, max_size=60), st.integers(3, 15)
)
def test_pieces_cover_the_sentence_and_fit(tokens, longest):
    texts, widths = zip(*tokens, strict=True)
    runs = split_sentence(texts, longest, widths)
    assert [token for run in runs for token in tokens[run]] == tokens
    assert all(0 < sum(widths[run]) <= longest for run in runs)
    assert (len(runs) == 1) == (sum(widths) <= longest)
