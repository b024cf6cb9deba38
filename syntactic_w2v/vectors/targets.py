"""Vectors as spaCy, Stanza and TensorBoard load them, with keys spelled as each will look them up."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..extras import import_extra
from ..keys import has_dotless_i, lower
from ..pairs.renaming import renamed
from ..storage import StrPath, TemporaryFolder, check_writable, open_output, system
from ._decimals import decimal_rows
from .interface import rows_by_word

_ROWS_AT_ONCE = 1024
# The projector reads a label from each line that is not blank, and takes a tab for the start of a table.
_UNFIT_LABEL = re.compile(r"[^\S ]|[\0\ufeff]|^ |^$")
_PROJECTOR_CONFIG = """embeddings {
  tensor_name: "vectors"
  tensor_path: "vectors.tsv"
  metadata_path: "words.tsv"
}
"""


def _write_spacy(keys: list[str], vectors: NDArray[np.float32], path: StrPath, lang: str) -> dict[str, str]:
    """A blank pipeline, in which a lower-case word's row serves for its capitalised spellings too.

    spaCy can look tokens up by their lower case, but forgets that setting whenever a pipeline is saved.
    """
    spacy = import_extra("spacy", "spacy")
    nlp, rows = spacy.blank(lang), _with_capitals(rows_by_word(keys), lang)
    table = spacy.vectors.Vectors(strings=nlp.vocab.strings, data=vectors, name=f"{lang}.vectors")
    for word, row in rows.items():
        table.add(nlp.vocab.strings.add(word), row=row)
    nlp.vocab.vectors = table
    with _output_folder(path) as folder:
        nlp.to_disk(folder)
    return _changed(keys, rows)


def _write_stanza(keys: list[str], vectors: NDArray[np.float32], path: StrPath, lang: str) -> dict[str, str]:
    """A pretrain file. Stanza looks every word up in lower case, with no-break spaces."""
    if Path(path).suffix.lower() != ".pt":
        raise ValueError(f"Stanza's pretrain is a PyTorch file, so end its name in .pt; got {path}.")
    pretrain, torch = import_extra("stanza.models.common.pretrain", "stanza"), import_extra("torch", "stanza")
    words, rows = rows_by_word(keys), dict[str, int]()
    spelled = _with_capitals(words, lang) if has_dotless_i(lang) else words  # Stanza lowers Irmak to irmak.
    for word in sorted(spelled, key=lambda word: word != word.lower()):  # A lower-case word keeps its own.
        rows.setdefault(word.lower().replace(" ", "\xa0"), spelled[word])
    vocabulary = pretrain.PretrainedWordVocab(list(rows), lang=lang, lower=True)
    matrix = np.zeros((len(vocabulary), vectors.shape[1]), np.float32)  # Its own symbols come first.
    np.take(vectors, list(rows.values()), axis=0, out=matrix[-len(rows) :])
    with open_output(path) as stream:
        torch.save({"vocab": vocabulary.state_dict(), "emb": torch.from_numpy(matrix)}, stream)
    return _changed(keys, rows)


def _write_tensorboard(
    keys: list[str], vectors: NDArray[np.float32], path: StrPath, _: str
) -> dict[str, str]:
    """A log folder. The projector's own site takes its two tables too."""
    names = renamed(keys, _UNFIT_LABEL)
    with _output_folder(path) as folder:
        (folder / "projector_config.pbtxt").write_bytes(_PROJECTOR_CONFIG.encode())
        (folder / "words.tsv").write_bytes("".join([f"{names.get(key, key)}\n" for key in keys]).encode())
        with (folder / "vectors.tsv").open("wb") as stream:
            for start in range(0, len(keys), _ROWS_AT_ONCE):
                text, offsets = decimal_rows(vectors[start : start + _ROWS_AT_ONCE])
                # Each number follows a space, so a row's first space can end the row before.
                text[offsets] = ord("\n")
                stream.write(text[1 : offsets[-1] + 1].tobytes().replace(b" ", b"\t"))
    return names


TARGETS = {"spacy": _write_spacy, "stanza": _write_stanza, "tensorboard": _write_tensorboard}


def _with_capitals(rows: dict[str, int], lang: str) -> dict[str, int]:
    """`rows`, and then the spellings of its words as a name or in a heading, where no key has those."""
    spelled, is_turkic = dict(rows), has_dotless_i(lang)
    for word, row in rows.items():
        dotted = word.replace("i", "İ") if is_turkic else word
        for spelling in (dotted[:1].upper() + word[1:], dotted.upper(), word.title()):
            if lower(spelling, lang) == word:
                spelled.setdefault(spelling, row)
    return spelled


def _changed(keys: list[str], rows: dict[str, int]) -> dict[str, str]:
    written = {row: word for word, row in reversed(rows.items())}
    return {keys[row]: word for row, word in sorted(written.items()) if word != keys[row]}


@contextmanager
def _output_folder(path: StrPath) -> Iterator[Path]:
    """A draft whose files move to `path` once all are written. They replace only an export of the same files."""

    def files(folder: Path) -> set[Path]:
        return {file.relative_to(folder) for file in folder.rglob("*") if not file.is_dir()}

    check_writable(Path(path, "vectors.tsv") if "://" not in str(path) else path)
    target = Path(path).expanduser().resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryFolder(target.parent) as draft:
        yield draft.path
        written = files(draft.path)
        if files(target) not in (set(), written):
            raise FileExistsError(
                f"{path} holds other files than such an export. Give a new or empty folder."
            )
        for name in written:
            system.check_not_in_use(check_writable(target / name))
        for name in written:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            system.replace(draft.path / name, target / name)
