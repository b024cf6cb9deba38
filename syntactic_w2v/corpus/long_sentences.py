"""Where to split a sentence that is too long to parse. Stanza's time and memory grow with its square."""

from collections.abc import Sequence
from itertools import accumulate

_PAUSES = frozenset(".!?;:,—。！？；：，、")


def split_sentence(tokens: Sequence[str], longest: int, widths: Sequence[int] | None = None) -> list[slice]:
    """Runs of `tokens` of about equal length and at most `longest` words, cut after nearby punctuation.

    `widths` gives the number of words in each token. A multiword token is never cut.
    """
    before = list(accumulate(widths or [1] * len(tokens), initial=0))
    runs, start = [], 0
    while (left := before[-1] - before[start]) > longest and start + 1 < len(tokens):
        even = left / -(-left // longest)
        stops = range(start + 1, min(start + longest + 1, len(tokens)))
        lengths = {stop: before[stop] - before[start] for stop in stops}
        fitting = [stop for stop in stops if lengths[stop] <= longest] or [start + 1]
        pauses = [
            stop for stop in fitting if tokens[stop - 1] in _PAUSES and abs(lengths[stop] - even) <= even / 2
        ]
        _, stop = min((abs(lengths[stop] - even), stop) for stop in pauses or fitting)
        runs.append(slice(start, stop))
        start = stop
    return [*runs, slice(start, len(tokens))]
