"""A corpus's documents as a table: their ids and comment fields, and any columns that were stored or joined.

Those columns are kept as Parquet, with a row for each stored document.
"""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..arguments import one_of
from ..errors import warn
from ..extras import import_extra
from .view import CorpusView, Origin

if TYPE_CHECKING:
    import pandas as pd

_PREFIX = re.compile(r"^(meta::|newdoc[ _])\s*")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")  # Not 007, which is a name.


class DocumentTable(Protocol):
    """A pandas or Polars DataFrame, or an Arrow table."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def documents_frame(view: CorpusView) -> pd.DataFrame:
    """A row for each document of `view`."""
    pandas, (_, origins, rows) = import_extra("pandas", "tables"), view.documents
    order = np.argsort(origins, kind="stable")
    own_rows = np.split(rows[order], origins[order].searchsorted(np.arange(1, len(view.origins))))
    frames = [_stored_frame(origin).reindex(own) for origin, own in zip(view.origins, own_rows, strict=True)]
    return pandas.concat(frames).iloc[np.argsort(order)].reset_index(drop=True)


def _stored_frame(origin: Origin) -> pd.DataFrame:
    """A row for each document in a store, even one without sentences."""
    pandas, (store, joined) = import_extra("pandas", "tables"), origin
    texts = store.document_comments(np.arange(len(store.document_starts)))
    fields = pandas.DataFrame(
        [_fields(text) if "\n" in text else {} for text in texts], index=range(len(texts))
    )
    for name, values in fields.items():
        if all(map(_NUMBER.fullmatch, values.dropna().unique())):
            fields[name] = pandas.to_numeric(values)
    fields.insert(
        0,
        "id",
        pandas.Series([text.partition("\n")[0] or None for text in texts], dtype=object).infer_objects(),
    )
    if (parquet := joined or store.document_table()) is not None:
        table = import_extra("pyarrow.parquet", "tables").read_table(io.BytesIO(parquet))
        for name, values in table.to_pandas().iloc[: len(texts)].items():
            fields[name] = values
    return fields


def _fields(text: str) -> dict[str, str | None]:
    pairs = (line.partition("=") for line in text.split("\n")[1:])
    fields = {_PREFIX.sub("", key.strip()): value.strip() or None for key, _, value in pairs}
    fields.pop("id", None)
    return fields


def has_table(view: CorpusView) -> bool:
    return any(joined or store.manifest.documents for store, joined in view.origins)


def view_parquet(view: CorpusView) -> bytes | None:
    """What to store with a copy of `view`, unless its comments say it all."""
    return to_parquet(documents_frame(view)) if has_table(view) else None


def to_parquet(table: DocumentTable) -> bytes:
    file = io.BytesIO()
    import_extra("pyarrow.parquet", "tables").write_table(_arrow(table), file)
    return file.getvalue()


def _arrow(table: Any) -> Any:
    arrow = import_extra("pyarrow", "tables")
    if not hasattr(table, "iloc"):
        return arrow.table(table)
    frame = table.rename(columns=str)
    for name, values in frame.items():
        if (
            values.dtype == object and len(set(map(type, values.dropna()))) > 1
        ):  # Arrow has one type a column.
            frame[name] = values.map(str, na_action="ignore")
    return arrow.Table.from_pandas(frame, preserve_index=False)


def join_table(view: CorpusView, table: DocumentTable, on: str) -> CorpusView:
    """`view`, whose documents gain the columns of the row of `table` that has their id in the column `on`."""
    if not hasattr(table, "__arrow_c_stream__") and not isinstance(table, dict):
        raise TypeError(f"Expected a DataFrame or an Arrow table; got {table!r:.80}.")
    named = getattr(table, "index", None) is not None and getattr(table.index, "name", None) == on  # type: ignore[attr-defined]
    frame = _arrow(table.reset_index(drop=on in table) if named else table).to_pandas()  # type: ignore[attr-defined,operator]
    frame = frame.dropna(subset=one_of("column", on, list(frame.columns)))
    frame = frame.set_index(_as_ids(frame[on])).drop(columns=[on, "id"], errors="ignore")
    if not frame.index.is_unique:
        twice = frame.index[frame.index.duplicated()][0]
        raise ValueError(f"The table has the {on} {twice!r} more than once. Give each document one row.")
    ids = _as_ids(documents_frame(view)["id"])
    if not (matched := ids.isin(frame.index)).any():
        raise ValueError(
            f"No document's id is in the table's column {on!r}. The ids begin {ids[:3].tolist()}, and the "
            f"column {frame.index[:3].tolist()}."
        )
    if not matched.all():
        warn(
            f"The table has no row for {(~matched).sum():,} of the {len(ids):,} documents, such as "
            f"{ids[~matched].iloc[0]!r}. Their new columns are empty."
        )
    origins = []
    for origin in view.origins:
        stored = _stored_frame(origin)
        for name, values in frame.reindex(_as_ids(stored["id"])).items():
            stored[name] = values.array
        origins.append((origin[0], to_parquet(stored)))
    return view.changed(origins=origins)


def _as_ids(values: pd.Series) -> pd.Series:
    """Ids are compared as text. Whole numbers become floats in a column that has a gap, and 7.0 is then 7."""
    return values.convert_dtypes().astype(object).map(str, na_action="ignore").astype(object)
