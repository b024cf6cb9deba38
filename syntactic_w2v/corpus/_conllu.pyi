from .blocks import Block

class ConlluReader:
    n_words: int
    n_skipped: int
    tree_line: int
    treeless_line: int
    fault: tuple[str, int, str, int] | None
    def __init__(self, *, skip: bool = False, need_trees: bool = False) -> None: ...
    def feed(self, data: bytes) -> None: ...
    def block(self) -> Block: ...
