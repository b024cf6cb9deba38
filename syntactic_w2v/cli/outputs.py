"""The checks that a command's outputs replace no one's data, and are worth writing."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..corpus.inputs import is_named_conllu
from ..errors import InputError
from ..storage import StrPath, check_text, check_writable, open_text, system

_SAMPLE = 1 << 20  # Characters.
_TAG = re.compile(r"<[\w?]+( [^\t]*)?>")
_NUMBER = re.compile(r"[-+.\deE]+")


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None] = ()) -> None:
    """Refuse, before any long work, a file that cannot be written, is named twice, or is or could be an input.

    An option whose value was forgotten before a glob takes the glob's first file, which is then no input.
    """
    read = [Path(path).expanduser() for path in inputs if path is not None]
    written: set[str] = set()
    for path in outputs:
        file = None if path is None else check_writable(path)
        if file is None or (file.exists() and not file.is_file()):  # A device or a pipe may be shared.
            continue
        if system.identity(file) in written:
            raise ValueError(
                f"{path} is also to be written as another output. Give each output its own name."
            )
        written.add(system.identity(file))
        if not file.exists():
            continue
        if any(each.exists() and file.samefile(each) for each in read):
            raise ValueError(f"{path} is also to be read. Give each output its own name.")
        if is_named_conllu(file) or _holds_a_treebank(file):
            raise ValueError(
                f"{path} looks like a treebank, and would be replaced. If you forgot the output's name, give "
                "it before the inputs. If you do mean to replace this file, delete it first."
            )
        system.check_not_in_use(file)


def _holds_a_treebank(file: Path) -> bool:
    """Whether it starts with a vertical file's tag, or with columns unlike ours, whose third and later are numbers."""
    with suppress(InputError, OSError), open_text(file) as text:
        lines = (line.strip() for line in text.read(_SAMPLE).split("\n"))
        first = next((line for line in lines if line and not line.startswith("#")), "")
        check_text(first, file, 1)
        return bool(_TAG.fullmatch(first)) or not all(map(_NUMBER.fullmatch, first.split("\t")[2:]))
    return False


def check_trained(model: object) -> None:
    """Vectors that no pair has moved are random, so they must not replace a file or pass for a success."""
    if getattr(model, "pairs_trained", None) == 0:
        raise ValueError("No pair was trained, so nothing was written. Give more text, or lower --min-count.")
