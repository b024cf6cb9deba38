"""A treebank's tokens and sentences, as the right answers for the tokenizer and the segmenter."""

from dataclasses import replace

import numpy as np

from ..blocks import offsets_of, ranges
from .learning import LearningRun
from .parsed import Tokenized
from .segmenter import ENDS, EXPANDS, JOINS, Expansions, Segmenter
from .strings import CATEGORIES, Strings, alphabet
from .tokenizer import SPACE, TOKEN_GAP, WORD_GAP, Tokenizer, segments_of

_LEAST_INNER_ENDS = (
    0.05  # Of the sentences. With fewer, documents are only labels, and the text is run together.
)


def learn_boundaries(text: Tokenized, learning: LearningRun) -> tuple[Tokenizer, Segmenter]:
    if np.mean(np.diff(text.paragraph, append=-1) == 0) < _LEAST_INNER_ENDS:
        text = replace(text, paragraph=np.zeros_like(text.paragraph))
    chunks, chunk_offsets = text.paragraphs().split()
    # Where the text's nth visible character is. Before the first comes the last space, where no mark counts.
    at = np.append(-1, np.flatnonzero(chunks.codes != ord(" ")))
    token_stops, sizes = text.token_stops(), np.diff(text.token_offsets)

    multiword = np.flatnonzero(sizes > 1)
    is_spelled_out = _are_spelled_out(text, multiword)
    spelled, expanding = multiword[is_spelled_out], multiword[~is_spelled_out]
    word_stops = np.cumsum(text.forms.table.n_visible()[text.forms.ids])
    shifts = token_stops[spelled] - word_stops[text.token_offsets[spelled + 1] - 1]
    inner_words = ranges(text.token_offsets[spelled], text.token_offsets[spelled + 1] - 1)

    gaps, labels = np.zeros((2, len(chunks.codes)), np.int32)
    gaps[at[word_stops[inner_words] + np.repeat(shifts, sizes[spelled] - 1)]] = WORD_GAP
    gaps[at[token_stops]] = TOKEN_GAP
    labels[chunks.stops - 1] = JOINS * (gaps[chunks.stops - 1] != TOKEN_GAP)
    gaps[chunks.stops - 1], gaps[-1] = SPACE, 0
    labels[at[token_stops[expanding]]] |= EXPANDS
    labels[at[token_stops[np.searchsorted(text.token_offsets, text.offsets[1:]) - 1]]] |= ENDS

    segments = segments_of(chunks, gaps, chunk_offsets)
    expansions = Expansions.learn(text, expanding)
    segmenter = Segmenter.learn(segments, labels[segments.text.stops - 1], expansions, learning)
    return Tokenizer.learn(chunks, gaps, learning), segmenter


def with_guessed_spaces(text: Tokenized) -> Tokenized:
    """For a corpus that has lost its spaces: punctuation leans on its neighbour, as its Unicode category suggests."""
    table, forms = text.forms.table, text.token_forms
    first = alphabet().kind.take(table.codes[table.starts], mode="clip")
    is_hyphen = (table.sizes == 1) & (table.codes[table.starts] == ord("-"))
    leans_left = np.isin(first, [CATEGORIES.index(name) for name in ("Pe", "Pf", "Po")]) | is_hyphen
    leans_right = np.isin(first, [CATEGORIES.index(name) for name in ("Ps", "Pi", "Sc")]) & (table.sizes == 1)
    is_quote = ((table.sizes == 1) & (table.codes[table.starts] == ord('"')))[forms]
    sentence_firsts = np.searchsorted(text.token_offsets, text.offsets)
    n_quotes = offsets_of(is_quote)
    opens = is_quote & (
        (n_quotes[:-1] - np.repeat(n_quotes[sentence_firsts[:-1]], np.diff(sentence_firsts))) % 2 == 0
    )
    spaces = ~((leans_right | is_hyphen)[forms] | opens | np.roll(leans_left[forms] & ~opens, -1))
    spaces[sentence_firsts[1:] - 1] = True
    return replace(text, space_after=spaces)


def _are_spelled_out(text: Tokenized, tokens: np.ndarray) -> np.ndarray:
    """Whether each of these tokens is its words end to end."""
    firsts, stops = text.token_offsets[tokens], text.token_offsets[tokens + 1]
    words = text.forms.table[text.forms.ids[ranges(firsts, stops)]].packed()
    offsets = offsets_of(stops - firsts)
    together = Strings(words.codes, words.starts[offsets[:-1]], words.stops[offsets[1:] - 1])
    return together.keys["form"] == text.forms.table.keys["form"][text.token_forms[tokens]]
