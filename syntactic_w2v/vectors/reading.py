"""Word vectors from a file that any common tool wrote. The content tells the format, whatever the name."""

import codecs
import json
import pickle
import re
import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import IO, Any

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from ..arguments import switch
from ..errors import InputError
from ..extras import import_extra
from ..models.catalogue import load_vectors
from ..models.keyed import keyed_vectors
from ..storage import StrPath, TemporaryFolder, check_text, open_input, open_text
from ..storage.archive import is_pickle
from ..storage.streams import is_compressed

LONGEST_LINE = 1 << 20

_ZIP, _FASTTEXT = b"PK\x03\x04", struct.pack("<i", 793712314)
# The size, loss, model, buckets, n-gram lengths, and numbers of entries, words and labels.
_FASTTEXT_SETTINGS = struct.Struct("<i20x5i12x3i8x")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_COMPRESSED = {b"\x1f\x8b": ".gz", b"BZh9": ".bz2", b"\xfd7zXZ": ".xz", b"\x28\xb5\x2f\xfd": ".zst"}
_NOT_VECTORS = re.compile(r"(^|/)(\.|__MACOSX|readme|licen)|/$", re.IGNORECASE)


def read_vectors(path: StrPath, *, allow_pickle: bool = False) -> Any:
    """The KeyedVectors in a file, or the `PPMI`. A pickle can run any code, so it needs `allow_pickle`."""
    path, allow_pickle = Path(path).expanduser().absolute(), switch("allow_pickle", allow_pickle)
    with open_input(path) as stream:
        head = stream.read(LONGEST_LINE)
    if head.startswith(_ZIP) and head.startswith(b"manifest.json", 30):
        return load_vectors(path)
    try:
        return _read(path, head, allow_pickle)
    except InputError:
        raise
    except (EOFError, KeyError, ValueError, struct.error, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(path, None, f"It is damaged, or holds no word vectors ({error}).") from error


def _read(path: Path, head: bytes, allow_pickle: bool) -> Any:
    if head.startswith(_ZIP):
        return _read_zip(path, allow_pickle)
    if head.startswith(_FASTTEXT) or _is_old_fasttext(head):
        return _read_fasttext(path, old=not head.startswith(_FASTTEXT))
    if head.startswith(b"PAR1\x15"):
        return _read_parquet(path)
    if head.startswith(b'{"', 8) and head[4:8] == bytes(4):
        return _read_safetensors(path)
    is_array = head.startswith(np.lib.format.MAGIC_PREFIX)
    if (is_array and b"'|O'" in head.partition(b"\n")[0]) or is_pickle(head):
        if not allow_pickle:
            raise _pickle_refusal(path)
        return _read_pickle(path, is_array)
    if is_array:
        raise InputError(path, None, "It is a bare array, without words. Use a file that has both.")
    if head.startswith(b"ustar", 257):
        raise InputError(path, None, "It is a tar archive. Unpack it, and give the file of vectors.")
    for magic, suffix in _COMPRESSED.items():
        if head.startswith(magic):
            raise InputError(path, None, f"It is compressed. Add {suffix} to its name.")
    first, _, rest = head.partition(b"\n")
    if (shape := _shape(first)) and _is_binary(rest, shape[1]):
        return _collect(path, _binary_rows(path, *shape))
    return _collect(path, _text_rows(path))


def _collect(path: Path, rows: Iterable[tuple[str, bytes]]) -> KeyedVectors:
    """As in gensim, a repeated word keeps its first vector, and counts are made up to keep the order."""
    words: dict[str, None] = {}
    numbers = bytearray()
    for word, vector in rows:
        if word not in words:
            words[word] = None
            numbers += vector
    if not numbers:
        raise InputError(path, None, "It holds no word vectors.")
    matrix = np.frombuffer(numbers, "<f4").reshape(len(words), -1)
    return keyed_vectors(list(words), np.arange(len(words), 0, -1), matrix)


def _from_matrix(path: Path, words: Sequence[Any], matrix: np.ndarray) -> KeyedVectors:
    if matrix.ndim != 2 or len(matrix) != len(words) or not all(isinstance(word, str) for word in words):
        raise ValueError("it needs a row of numbers for each word")
    return _collect(path, zip(words, map(np.ndarray.tobytes, matrix.astype("<f4", copy=False)), strict=True))


# word2vec's and GloVe's files


def _shape(line: bytes) -> tuple[int, int] | None:
    """The numbers of words and of dimensions, if this line is word2vec's header."""
    cells = line.split()
    return (int(cells[0]), int(cells[1])) if len(cells) == 2 and all(map(bytes.isdigit, cells)) else None


def _is_binary(sample: bytes, size: int) -> bool:
    """Whether the vectors after the header are raw floats. Both of word2vec's forms have the same header."""
    numbers = sample.partition(b"\n")[0].split()[1:]
    spelled = len(numbers) >= size and all(re.fullmatch(rb"[-+.\w]+", cell) for cell in numbers[-size:])
    return not spelled and re.search(rb"[^\t\r\n -~]", sample.partition(b" ")[2][: 4 * size]) is not None


def _binary_rows(path: Path, n_words: int, size: int) -> Iterator[tuple[str, bytes]]:
    if not 0 < 4 * size < LONGEST_LINE:
        raise ValueError(f"its header gives {size:,} dimensions")
    with open_input(path) as stream:
        stream.readline()
        pending, at = b"", 0
        for number in range(n_words):
            while (space := pending.find(b" ", at)) < 0 or len(pending) < space + 1 + 4 * size:
                more = stream.read(LONGEST_LINE)
                if not more or len(pending) - at > 2 * LONGEST_LINE:
                    raise ValueError(f"its header promises {n_words:,} words, and it has {number:,}")
                pending, at = pending[at:] + more, 0
            word, at = pending[at:space].lstrip(b"\n"), space + 1 + 4 * size
            # word2vec cuts a long word at any byte.
            yield word.decode(errors="replace"), pending[space + 1 : at]
        if (pending[at:] + stream.read(LONGEST_LINE)).strip():
            raise ValueError(f"it goes on past the {n_words:,} words that its header promises")


def _text_rows(path: Path) -> Iterator[tuple[str, bytes]]:
    """Unlike gensim's reader, this takes words with spaces, as GloVe's have, and names the line of a fault."""
    promised, size, n_rows, word = None, 0, 0, ""
    for number, line in _text_lines(path):
        if not size and (shape := _shape(line.encode())):
            promised, size = shape
            continue
        size = size or sum(1 for _ in takewhile(_NUMBER.fullmatch, line.split(" ")[:0:-1]))
        word, *cells = line.rsplit(" ", size)
        try:
            vector = np.array(cells, "<f4")
        except ValueError:
            vector = np.zeros(0)
        # A word that ends in a decimal is a row too long. So is "cat 3", unless a header gave the width.
        _, space, last = word.rpartition(" ")
        too_long = space and _NUMBER.fullmatch(last) and (promised is None or (not n_rows and "." in last))
        if not 0 < len(vector) == size or too_long:
            expected = f"{size} numbers" if size else "its numbers"
            raise InputError(path, number, f"Expected a word and {expected}, separated by spaces or tabs.")
        n_rows += 1
        yield word, vector.tobytes()
    # GloVe's header does not count the <unk> that it adds.
    if promised not in (None, n_rows, n_rows - (word == "<unk>")):
        raise InputError(path, None, f"Its header promises {promised:,} words, and it has {n_rows:,}.")


def _text_lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_text(path) as text:
        for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1):
            line = line.removesuffix("\n")
            is_whole, line = len(line) <= LONGEST_LINE, line.lstrip("\ufeff").replace("\t", " ")
            if not line.isascii() or "\0" in line:
                word, space, rest = line.partition(" ")
                line = _mend_cut(word) + space + rest
                check_text(line, path, number)
            if not is_whole:
                raise InputError(path, number, f"This line has over {LONGEST_LINE:,} characters, the limit.")
            if line := (re.sub("  +", " ", line) if "  " in line else line).rstrip(" "):
                yield number, line


def _mend_cut(word: str) -> str:
    """word2vec cuts a long word at any byte. Half a character at the end becomes U+FFFD; other faults stay."""
    raw = word.encode(errors="surrogateescape")
    whole, used = codecs.utf_8_decode(raw, "surrogateescape", False)
    is_latin_1 = re.fullmatch(rb"[ -~]{0,30}[\xdf-\xff]", raw)  # Such as "café".
    return whole + "\ufffd" if used < len(raw) and not is_latin_1 else word


# fastText's files, which gensim reads only if they are unsupervised, and plain or gzipped


def _is_old_fasttext(head: bytes) -> bool:
    """Before 2017 the file began with its settings, and no magic number."""
    if len(head) < _FASTTEXT_SETTINGS.size:
        return False
    size, loss, model, *_ = _FASTTEXT_SETTINGS.unpack_from(head)
    return 0 < size < 1 << 16 and 1 <= loss <= 3 and 1 <= model <= 3


def _read_fasttext(path: Path, old: bool) -> KeyedVectors:
    with open_input(path) as stream:
        version = 0 if old else _unpack(stream, "<4xi")[0]
        size, _, model, buckets, min_n, max_n, n_entries, n_words, _ = _unpack(
            stream, _FASTTEXT_SETTINGS.format
        )
        n_pruned = -1 if old else _unpack(stream, "<q")[0]
        entries = [(_c_string(stream), _unpack(stream, "<qx")[0]) for _ in range(n_entries)]
        if n_pruned >= 0 or (not old and _unpack(stream, "?")[0]):
            raise InputError(path, None, "It is a quantized fastText model. Give the .bin or .vec instead.")
        if _unpack(stream, "<2q") != (n_words + buckets, size) or min(buckets, n_words - 1, size - 1) < 0:
            raise ValueError("its matrix does not fit its words")
        numbers = bytearray()  # Grown as it is read, since a damaged header may promise any size.
        while missing := 4 * (n_words + buckets) * size - len(numbers):
            if not (more := stream.read(min(missing, LONGEST_LINE))):
                raise EOFError("its matrix is cut short")
            numbers += more
    matrix = np.frombuffer(numbers, "<f4").reshape(-1, size)
    words, counts = map(list, zip(*entries[:n_words], strict=True))  # A classifier's labels come last.
    own = keyed_vectors(words, np.array(counts), matrix[:n_words])
    if not (buckets and max_n) or (model == 3 and version < 12):  # Early classifiers had no subwords.
        return own
    vectors = FastTextKeyedVectors(size, min_n, max_n, buckets)
    vectors.index_to_key, vectors.key_to_index, vectors.expandos = words, own.key_to_index, own.expandos
    vectors.init_post_load(matrix)
    return vectors


def _unpack(stream: IO[bytes], layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def _c_string(stream: IO[bytes]) -> str:
    letters = takewhile(bool, iter(partial(stream.read, 1), b"\0"))
    return b"".join(islice(letters, LONGEST_LINE)).decode(errors="backslashreplace")  # As gensim spells them.


# Containers


def _read_zip(path: Path, allow_pickle: bool) -> Any:
    if is_compressed(path):
        raise InputError(path, None, "It is a zip that is compressed again. Decompress it.")
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not _NOT_VECTORS.search(name)]
        if {"words.npy", "vectors.npy"} <= set(names):
            return _read_npz(path, allow_pickle)
        if any(name.endswith("/data.pkl") for name in names):
            raise InputError(path, None, "It is one of PyTorch's pickles, which are never opened here.")
        if len(names) != 1 or names[0].lower().endswith((".npy", ".zip")):
            raise InputError(
                path,
                None,
                f"It is a zip of {', '.join(names[:10]) or 'nothing'}. Unzip it, and give one file of vectors. "
                "An .npz needs the arrays `words` and `vectors`.",
            )
        with TemporaryFolder() as folder:
            try:
                member = archive.extract(names[0], folder.path)
            except RuntimeError as error:  # A password, or a method that Python lacks.
                raise InputError(path, None, f"Cannot unzip it ({error}). Unzip it yourself.") from error
            if zipfile.is_zipfile(member):
                raise InputError(path, None, f"It holds another archive, {names[0]}. Unzip it.")
            try:
                return read_vectors(member, allow_pickle=allow_pickle)
            except InputError as error:
                raise InputError(path / names[0], error.line, error.message) from error


def _read_npz(path: Path, allow_pickle: bool) -> KeyedVectors:
    with np.load(path, allow_pickle=allow_pickle) as arrays:
        for name in ("words", "vectors"):
            with arrays.zip.open(f"{name}.npy") as member:
                if b"'|O'" in member.read(128) and not allow_pickle:
                    raise _pickle_refusal(path)
        return _from_matrix(path, arrays["words"].tolist(), arrays["vectors"])


def _read_parquet(path: Path) -> KeyedVectors:
    table = import_extra("pyarrow.parquet", "export").read_table(path)
    if not {"word", "vector"} <= set(table.column_names):
        raise ValueError("it needs the columns `word` and `vector`")
    return _from_matrix(path, table["word"].to_pylist(), np.stack(table["vector"].to_numpy()))


def _read_safetensors(path: Path) -> KeyedVectors:
    safetensors = import_extra("safetensors", "export")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            if "words" not in (file.metadata() or {}):
                raise ValueError("its metadata has no `words`")
            return _from_matrix(path, json.loads(file.metadata()["words"]), file.get_tensor("vectors"))
    except safetensors.SafetensorError as error:
        raise ValueError(error) from error


# Pickles


def _pickle_refusal(path: Path) -> InputError:
    return InputError(
        path,
        None,
        "It is a pickle, as gensim's files are, and opening one can run any code. If you trust it, pass "
        "--allow-pickle or allow_pickle=True.",
    )


def _read_pickle(path: Path, is_array: bool) -> KeyedVectors:
    try:
        loaded = np.load(path, allow_pickle=True).item() if is_array else KeyedVectors.load(str(path))
    except (AttributeError, ImportError, pickle.UnpicklingError) as error:
        if getattr(error, "name", None) != "_load_specials":
            raise ValueError(error) from error
        loaded = getattr(error, "obj", None)  # gensim unpickled it, and found that it is not one of its own.
    if isinstance(loaded, Mapping):
        return _from_matrix(path, list(loaded), np.array(list(loaded.values())))
    vectors = getattr(loaded, "wv", loaded)
    if not isinstance(vectors, KeyedVectors):
        raise InputError(path, None, f"It holds a {type(loaded).__name__}, which has no word vectors.")
    return vectors
