from collections.abc import Iterable, Iterator

from .blocks import Block

class TokenReader:
    n_words: int
    n_skipped: int
    tree_line: int
    treeless_line: int
    fault: tuple[str, int, str, int] | None
    def take(self, sentences: Iterator[Iterable[str]], first: int, n_words: int) -> int: ...
    def feed(self, data: bytes) -> None: ...
    def block(self) -> Block: ...
