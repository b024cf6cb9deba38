"""The files that the suite's benchmarks read, each made once and only if it is needed."""

import shutil
from functools import cached_property
from pathlib import Path

from syntactic_w2v import Corpus, SyntacticWord2Vec
from syntactic_w2v.corpus.inputs import find_files
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.storage import open_input

SMALL_SENTENCES = 400
# A document with a verb and a copula, since the roles are scored on each. Model-labelled.
SMALL_DOCUMENT = """\
# newdoc
# text = Pilots land planes
1|Pilots|pilot|NOUN|NNS|_|2|nsubj|_|_|_|ARG0
2|land|land|VERB|VBP|_|0|root|_|_|land.01|V
3|planes|plane|NOUN|NNS|_|2|obj|_|_|_|ARG1

# text = Planes are small
1|Planes|plane|NOUN|NNS|_|3|nsubj|_|_|_|ARG1
2|are|be|AUX|VBP|_|3|cop|_|_|be.01|V
3|small|small|ADJ|JJ|_|0|root|_|_|_|ARG2

""".replace("|", "\t")


class Inputs:
    """The user's CoNLL-U or, if `data` is None, a little that is generated.

    Attributes:
        given: The other inputs and the peers, under the names of their options.
    """

    def __init__(self, data: str | None, scratch: Path, given: dict[str, str | None]) -> None:
        self.small, self.scratch = data is None, scratch
        self.given = {name: value for name, value in given.items() if value}
        if data is None:
            data, labelled = str(scratch / "generated.conllu"), scratch / "labelled.conllu"
            make_treebank(SMALL_SENTENCES).to_conllu(data)
            labelled.write_text(SMALL_DOCUMENT * 2, encoding="utf-8")
            self.given = dict.fromkeys(["treebank", "propbank"], str(labelled)) | self.given
        self.conllu, self._files = data, find_files(data)

    @cached_property
    def corpus(self) -> Path:
        Corpus.from_conllu(self._files, out=self.scratch / "corpus")
        return self.scratch / "corpus"

    @cached_property
    def first_file(self) -> Path:
        """Uncompressed."""
        path = self.scratch / "first.conllu"
        with open_input(self._files[0]) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target)
        return path

    @cached_property
    def vectors(self) -> Path:
        path = self.scratch / "window.kv"
        SyntacticWord2Vec(self.corpus, context="window").wv.save(str(path))
        return path
