"""Word vectors from a file that any common tool wrote."""

import lzma
import pickle
import re
import struct
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from ..errors import InputError
from ..models.keyed import keyed_vectors
from ..models.loading import load_vectors
from ..storage import StrPath, open_input, read_lines

_ARCHIVE, _PICKLE, _FASTTEXT = b"PK\x03\x04", b"\x80", struct.pack("<i", 793712314)
_ENDS_IN_A_NUMBER = re.compile(r" [-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$")
_PLAIN_SUFFIXES = {".bin", ".txt", ".vec"}
_LONGEST_LINE = 1 << 20


def read_vectors(path: StrPath) -> Any:
    """The vectors of one of our models, of a gensim or fastText model, or in word2vec's or GloVe's format.

    gensim's files are pickles, which can run any code, so one that is named like plain data is refused.
    """
    path = Path(path).expanduser().absolute()
    with open_input(path) as stream:
        first = stream.readline(_LONGEST_LINE)
        binary = (shape := _shape(first)) is not None and _is_binary(stream, shape[1])
    if first.startswith(_ARCHIVE):
        return load_vectors(path)
    if first.startswith(_PICKLE) and _PLAIN_SUFFIXES.intersection(map(str.lower, path.suffixes)):
        raise InputError(
            path,
            None,
            "Despite its name it is a pickle, which can run any code. If you trust it, rename it NAME.kv.",
        )
    if not (binary or first.startswith((_PICKLE, _FASTTEXT))):
        return _read_text(path)
    try:
        if binary:  # word2vec cuts a long word at any byte.
            return KeyedVectors.load_word2vec_format(str(path), binary=True, unicode_errors="replace")
        loaded = (
            KeyedVectors.load(str(path)) if first.startswith(_PICKLE) else load_facebook_vectors(str(path))
        )
    except (
        AssertionError,
        AttributeError,
        EOFError,
        MemoryError,
        ValueError,
        lzma.LZMAError,
        pickle.UnpicklingError,
        struct.error,
        zlib.error,
    ) as error:
        raise InputError(path, None, f"It is damaged, or holds no word vectors ({error}).") from error
    vectors = getattr(loaded, "wv", loaded)
    if not isinstance(vectors, KeyedVectors):
        raise InputError(path, None, f"It holds a {type(loaded).__name__}, which has no word vectors.")
    return vectors


def _shape(line: bytes) -> tuple[int, int] | None:
    """The numbers of words and of dimensions, if this line is word2vec's header."""
    cells = line.split()
    return (int(cells[0]), int(cells[1])) if len(cells) == 2 and all(map(bytes.isdigit, cells)) else None


def _is_binary(stream: IO[bytes], size: int) -> bool:
    """Whether the vectors after the header are raw floats. Both of word2vec's forms have the same header."""
    sample = stream.read(_LONGEST_LINE)
    numbers = sample.partition(b"\n")[0].split()[1:]
    spelled = len(numbers) >= size and all(
        cell.isascii() and cell.decode().isprintable() for cell in numbers[-size:]
    )
    return not spelled and any(byte < 9 for byte in sample)


def _read_text(path: Path) -> KeyedVectors:
    """Unlike gensim's reader, this takes words with spaces, as GloVe's have, and names the line of a fault."""
    rows: dict[str, int] = {}
    numbers, promised, size, n_lines = bytearray(), None, 0, 0
    for number, line in read_lines(path):
        if not line.strip():
            continue
        if not size and (shape := _shape(line.encode())):
            promised, size = shape
            continue
        line = line.replace("\t", " ").rstrip(" ")
        size = size or line.count(" ")
        word, *cells = line.rsplit(" ", size)
        try:
            vector = np.array(cells, np.float32)
        except ValueError:
            vector = np.zeros(0, np.float32)
        # Without a header to give the width, a word that ends in a number is more likely a row too long.
        if not 0 < len(vector) == size or (promised is None and _ENDS_IN_A_NUMBER.search(word)):
            expected = f"{size} numbers" if rows or promised else "its numbers"
            raise InputError(path, number, f"Expected a word and {expected}, separated by spaces or tabs.")
        n_lines += 1
        if word not in rows:  # As in gensim, a repeated word keeps its first vector.
            rows[word] = len(rows)
            numbers += vector.tobytes()
    if not rows:
        raise InputError(path, None, "It holds no word vectors.")
    if promised not in (None, n_lines):
        raise InputError(path, None, f"Its header promises {promised:,} words, and it has {n_lines:,}.")
    return keyed_vectors(
        list(rows), np.arange(len(rows), 0, -1), np.frombuffer(numbers, np.float32).reshape(-1, size)
    )
