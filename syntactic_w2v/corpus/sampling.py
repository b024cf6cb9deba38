"""Chosen sentences of a corpus, as blocks for a new one."""

from collections.abc import Iterator

import numpy as np

from .blocks import TABLE_OF, Arrays, Block, offsets_of, select
from .store import Store


def chosen_blocks(store: Store, sentences: np.ndarray) -> Iterator[Block]:
    """The sentences with these sorted numbers, without their document ids."""
    cuts = np.searchsorted(sentences, store.sentence_starts)
    for number in np.flatnonzero(np.diff(cuts)).tolist():
        arrays = store.shard(number).arrays()
        mask = np.zeros(len(arrays["length"]), bool)
        mask[sentences[cuts[number] : cuts[number + 1]] - store.sentence_starts[number]] = True
        arrays = {
            name: values[:0] if name.startswith("document.") else values for name, values in arrays.items()
        }
        yield _with_own_tables(select(arrays, mask), store)


def _with_own_tables(arrays: Arrays, store: Store) -> Block:
    tables = {}
    for table in store.manifest.n_strings:
        names = [name for name in arrays if TABLE_OF.get(name) == table]
        ids = arrays[names[0]].astype(np.int64)
        if "multiword.form" in names:  # In a file, a multiword token comes before its first word.
            ids = np.insert(ids, arrays["multiword.word"], arrays["multiword.form"])
        used, first = np.unique(ids, return_index=True)
        order = np.argsort(first)
        rank = np.argsort(order)
        arrays |= {name: rank[np.searchsorted(used, arrays[name])] for name in names}
        strings = store.strings(table)
        encoded = [strings[i].encode("utf-8", "surrogatepass") for i in used[order].tolist()]
        sizes = np.fromiter(map(len, encoded), np.int64)
        tables[table] = np.frombuffer(b"".join(encoded), np.uint8), offsets_of(sizes)
    return Block(arrays, tables)
