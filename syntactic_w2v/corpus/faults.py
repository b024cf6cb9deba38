"""What is wrong with an input, and where."""

from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

# By the kind that a reader reports, with the offending {text} a number {n} and its plural {s}.
MESSAGES = {
    "encoding": "This line is not UTF-8. Save the file as UTF-8, or give a compressed file its suffix.",
    "return": "This line holds a carriage return. End lines with LF or CRLF.",
    "columns": "CoNLL-U has 10 columns, separated by tabs, and the line that starts {text!r} has {n}.",
    "form": "FORM is empty.",
    "id": "ID {text!r} is not a word's number, a range such as 3-4 or an empty node such as 8.1.",
    "blank": "ID {text} starts a new sentence, with no blank line after the last one.",
    "order": "ID {text} is out of order: the next word is {n}.",
    "range": "The range {text} runs backwards, overlaps another or ends outside its sentence.",
    "words": "This sentence has no words.",
    "head": "HEAD {text!r} is not a word's number.",
    "outside": "HEAD {text} is outside this sentence of {n} word{s}.",
    "headless": "HEAD is missing, although other words have one.",
    "cycle": "Word {text} is its own ancestor: the heads form a cycle.",
    "deps": "DEPS {text!r} is not a list such as 2:nsubj|4:obj with heads in this sentence of {n} word{s}.",
    "roles": (
        "Columns after the tenth are read as PropBank's: a frame, then a role for each of the sentence's {n} "
        "predicate{s}. This line has {text!r}. If they are something else, remove them with `cut -f 1-10`."
    ),
}
SKIP_HINT = ' Pass on_error="skip" to drop such sentences.'


class Place(NamedTuple):
    """A line, counted from byte `start` of a file so that no worker has to read what precedes its piece."""

    path: str
    start: int
    line: int

    def error(self, message: str) -> InputError:
        return InputError(self.path, self._line_in_file(), message)

    def __str__(self) -> str:
        return f"{self.path}:{self._line_in_file()}"

    def _line_in_file(self) -> int:
        if not self.start:
            return self.line
        step = 1 << 20
        with Path(self.path).open("rb") as file:
            sizes = (min(step, self.start - at) for at in range(0, self.start, step))
            return self.line + sum(file.read(size).count(b"\n") for size in sizes)


class MixedTreesError(InputError):
    """Some sentences have trees and some have none."""
