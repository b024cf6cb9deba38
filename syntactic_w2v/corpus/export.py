"""A batch as CoNLL-U."""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np

from .batch import Batch
from .blocks import TOKEN_COLUMNS, Flag
from .sentence import column_values

_UNWRITABLE = re.compile("[\t\n\r\ud800-\udfff]")


def check_forms(forms: list[str]) -> None:
    """Token lists may hold any string, but a CoNLL-U field may not."""
    for form in forms:
        if not form or _UNWRITABLE.search(form):
            raise ValueError(
                f"CoNLL-U cannot hold the token {form!r}: a form must be valid Unicode, not empty, and "
                "without tabs or line breaks. Change such tokens, or keep the corpus with save()."
            )


def conllu_text(batch: Batch) -> str:
    lengths = np.diff(batch.offsets)
    numbers = (np.arange(1, batch.n_words + 1) - np.repeat(batch.offsets[:-1], lengths)).tolist()
    lines = _word_lines(batch, numbers)
    _add_roles(lines, batch)
    forms = batch.strings("form")
    for first, last, form in zip(*(values.tolist() for values in batch.multiword), strict=True):
        lines[first] = f"{numbers[first]}-{numbers[last]}\t{forms[form]}" + "\t_" * 8 + f"\n{lines[first]}"
    before = defaultdict(list)
    for first, name in batch.texts("document"):
        before[first].append(f"# newdoc id = {name}" if name else "# newdoc")
    for first, node in batch.texts("empty"):
        if follows := int(node.partition(".")[0]):
            lines[first + follows - 1] += f"\n{node}\t_"
        else:
            before[first].append(f"{node}\t_")
    return "".join(
        "\n".join([*before.get(first, ()), *lines[first:last], "\n"])
        for first, last in pairwise(batch.offsets.tolist())
    )


def _word_lines(batch: Batch, numbers: list[int]) -> list[str]:
    blanks = ["_"] * batch.n_words
    form, lemma, upos, xpos, feats, relation = (
        column_values(batch, column) if column in batch.columns else blanks for column in TOKEN_COLUMNS
    )
    for word in np.flatnonzero(batch.array("flags") & Flag.NO_LEMMA.value).tolist():
        lemma[word] = "_"
    head = map(str, batch.array("head").tolist()) if "head" in batch.columns else blanks
    fields = map(str, numbers), form, lemma, upos, xpos, feats, head, relation, _deps(batch), blanks
    return list(map("\t".join, zip(*fields, strict=True)))


def _deps(batch: Batch) -> list[str]:
    deps, labels = ["_"] * batch.n_words, batch.strings("enhanced")
    for word, head, node, label in zip(
        *(values.tolist() for values in batch.rows("enhanced").values()), strict=True
    ):
        edge = f"{head}.{node}:{labels[label]}" if node else f"{head}:{labels[label]}"
        deps[word] = edge if deps[word] == "_" else f"{deps[word]}|{edge}"
    return deps


def _add_roles(lines: list[str], batch: Batch) -> None:
    """Append the frame, and a column for each predicate, in the sentences that had them."""
    frame_names, role_names, rows = batch.strings("frame"), batch.strings("roles"), batch.rows("roles")
    frames = {
        word: frame_names[frame] for word, frame in zip(*(v.tolist() for v in batch.frames), strict=True)
    }
    roles = {
        (word, head): role_names[label]
        for word, head, label in zip(*(values.tolist() for values in rows.values()), strict=True)
    }
    for sentence in np.flatnonzero(batch.has_roles[batch.offsets[:-1]]):
        words = range(*batch.offsets[sentence : sentence + 2])
        predicates = [number for number, word in enumerate(words, 1) if word in frames]
        for word in words:
            cells = [roles.get((word, predicate), "_") for predicate in predicates]
            lines[word] = "\t".join([lines[word], frames.get(word, "_"), *cells])
