"""Which texts a teacher parses.

A word's vector depends on its tags and lemmas, and a fast parser gets those wrong most often for words that it has
seldom seen. So a large pool of texts is drawn at random, and those that cover its words best are kept.
"""

import heapq
import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from ...tasks import in_threads
from ..blocks import offsets_of, ranges
from ..fast.strings import CATEGORIES, N_LETTER_KINDS, Strings, alphabet, numbered

SAMPLE_WORDS = 500_000
EVEN_SAMPLE_WORDS = 700_000  # The default of a run whose record is of version 2.

_HELD_OUT_WORDS = 20_000
_POOL_FACTOR, _MOST_SPARE_WORDS = 16, 10_000_000
_BATCH_WORDS = 200_000
_ROUNDS = 40
_LEAST_TEXTS, _MOST_TEXTS = 3, 1000  # A word in fewer gets no vector, and a word in more is covered anyway.
_NAME_SHARE = 0.25  # Of its worth, for a word with a capital. Most are names, but German nouns are not.
_DECAY = 0.6  # Of a word's worth, with each chosen text that has it.
_TEXT_COST = 10  # Words added to each text's length, so that a heading of one rare word does not win.


def held_out_words(n_words: int) -> int:
    """How many words, at the end of a sample of `n_words`, test the parser that learns from the rest."""
    return min(_HELD_OUT_WORDS, n_words // 10)


def choose_sample(texts: Iterable[str], n_words: int, workers: int = 1) -> list[str] | None:
    """Different texts with about `n_words` words, whatever their order. None if there are no more words.

    The last, which will be held out, are drawn evenly, so that they are a fair test.
    """
    pool = draw_evenly(texts, n_words, min((_POOL_FACTOR - 1) * n_words, _MOST_SPARE_WORDS))
    if pool is None:
        return None
    sizes = np.fromiter(map(_count_words, pool), np.int64)
    n_held_out = np.clip(_n_to_reach(sizes, held_out_words(n_words)), 1, len(pool) - 1)
    held_out, rest = pool[:n_held_out], pool[n_held_out:]
    n_left, sizes = n_words - int(sizes[:n_held_out].sum()), sizes[n_held_out:]
    chosen = _covering(*_words_of(rest, sizes, workers), sizes, max(n_left, 1))
    return [rest[number] for number in chosen.tolist()] + held_out


def draw_evenly(texts: Iterable[str], n_words: int, n_spare: int = 0) -> list[str] | None:
    """Different texts with about `n_words + n_spare` words, or None if there are no more than `n_words`.

    Those with the least hashes are kept. That takes one pass, and what is repeated, such as a footer, is neither
    parsed twice nor both learned from and held out.
    """
    heap: list[tuple[int, str, int]] = []  # The greatest hash is on top.
    chosen: set[str] = set()
    total, held, wanted = 0, 0, n_words + n_spare
    for text in texts:
        if total <= n_words:
            total += _count_words(text)
        key = -zlib.crc32(text.encode())
        is_full = held >= wanted and len(heap) > 1
        if (is_full and key < heap[0][0]) or text in chosen:
            continue
        chosen.add(text)
        heapq.heappush(heap, (key, text, size := _count_words(text)))
        held += size
        while len(heap) > 2 and held - heap[0][2] >= wanted:
            _, dropped, size = heapq.heappop(heap)
            chosen.remove(dropped)
            held -= size
    if total <= n_words or len(heap) < 2:
        return None
    return [text for _, text, _ in sorted(heap, reverse=True)]


def _covering(
    has_word: sparse.csr_array, is_capital: np.ndarray, sizes: np.ndarray, n_words: int
) -> np.ndarray:
    """The numbers of texts with `n_words` words. Each round takes those whose words are worth most for their length.

    A word in n texts starts with the worth n^(3/4). Worths are whole numbers, and come from operations that every
    processor rounds alike, so that a run can be resumed on another.
    """
    n_texts = np.bincount(has_word.indices, minlength=len(is_capital))
    root = np.sqrt(np.minimum(n_texts, _MOST_TEXTS))
    first_worth = (
        2**20 * root * np.sqrt(root) * (n_texts >= _LEAST_TEXTS) * np.where(is_capital, _NAME_SHARE, 1)
    )
    decays = np.cumprod([1.0] + [_DECAY] * 40)
    n_seen, is_chosen = np.zeros_like(n_texts), np.zeros(len(sizes), bool)
    for finished in range(1, _ROUNDS + 1):
        worth = (first_worth * decays.take(n_seen, mode="clip")).astype(np.int64)
        gains = has_word @ worth // (sizes + _TEXT_COST)
        free = np.flatnonzero(~is_chosen)
        best = free[np.argsort(-gains[free], kind="stable")]
        best = best[: _n_to_reach(sizes[best], n_words * finished // _ROUNDS - sizes[is_chosen].sum())]
        is_chosen[best] = True
        n_seen += np.bincount(has_word[best].indices, minlength=len(n_seen))
    return np.flatnonzero(is_chosen)


def _words_of(texts: Sequence[str], sizes: np.ndarray, workers: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Texts by words, with a 1 where the text has the word, and whether each word starts with a capital."""
    cuts = np.flatnonzero(np.diff(offsets_of(sizes)[:-1] // _BATCH_WORDS, prepend=-1, append=-1))
    batches = (texts[start:stop] for start, stop in pairwise(cuts.tolist()))
    matrices, keys, capitals = zip(*in_threads(_words_of_batch, batches, workers), strict=True)
    numbers, firsts = numbered(np.concatenate(keys))
    by_batch = np.split(numbers, np.cumsum([len(each) for each in keys])[:-1])
    renumbered = [
        sparse.csr_array((matrix.data, own[matrix.indices], matrix.indptr), (matrix.shape[0], len(firsts)))
        for matrix, own in zip(matrices, by_batch, strict=True)
    ]
    return sparse.vstack(renumbered, format="csr", dtype=np.int64), np.concatenate(capitals)[firsts]


def _words_of_batch(texts: Sequence[str]) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """As `_words_of`, with each word's key. A word is a run of letters or, in a text with few spaces, any two."""
    kind = alphabet().kind
    words, offsets = Strings.of(texts).split(kind >= N_LETTER_KINDS)
    is_unspaced = np.repeat([_is_unspaced(text) for text in texts], np.diff(offsets))
    if is_unspaced.any():
        n_pieces = np.where(is_unspaced, np.maximum(words.sizes - 1, 1), 1)
        starts = ranges(words.starts, words.starts + n_pieces)
        stops = starts + np.repeat(words.sizes - n_pieces + 1, n_pieces)
        words, offsets = Strings(words.codes, starts, stops), offsets_of(n_pieces)[offsets]
    table, ids = words.numbered()
    has_word = sparse.csr_array((np.ones(len(ids), bool), ids, offsets), (len(texts), len(table)))
    has_word = has_word.tocsc()  # This sorts the entries, far sooner than `sum_duplicates` would.
    has_word.sum_duplicates()
    is_capital = kind.take(table.codes[table.starts], mode="clip") == CATEGORIES.index("Lu")
    return has_word.tocsr(), table.keys["form"].copy(), is_capital


def _n_to_reach(sizes: np.ndarray, n_words: int) -> int:
    """How many of the first texts it takes to have `n_words`."""
    return int(np.searchsorted(offsets_of(sizes)[:-1], n_words))


def _count_words(text: str) -> int:
    """By the spaces, or as two characters each in a script that has few."""
    return len(text) // 2 if _is_unspaced(text) else _count_chunks(text)


def _is_unspaced(text: str) -> bool:
    return not text.isascii() and len(text) >= 20 * _count_chunks(text)


def _count_chunks(text: str) -> int:
    return 1 + text.count(" ") + text.count("\n") + text.count("\t")
