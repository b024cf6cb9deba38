import re

import pytest

from syntactic_w2v.corpus import Corpus, compiler, parts, pieces, writer


@pytest.fixture
def read(tmp_path):
    """Compile this text or these bytes, from a file named in.conllu."""

    def compile_text(text, **options):
        path = tmp_path / "in.conllu"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return Corpus.from_conllu(path, **options)

    return compile_text


@pytest.fixture
def written(tmp_path):
    """A corpus as CoNLL-U text, less each sentence's id and text."""

    def write(corpus):
        corpus.to_conllu(tmp_path / "written.conllu")
        return re.sub("# (sent_id|text) = .*\n", "", (tmp_path / "written.conllu").read_bytes().decode())

    return write


@pytest.fixture
def small_sizes(monkeypatch):
    """Make a few kilobytes of input cross many pieces, parts and shards."""
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1500)
    monkeypatch.setattr(compiler, "PIECE_BYTES", 1500)
    monkeypatch.setattr(compiler, "PART_WORDS", 70)
    monkeypatch.setattr(parts, "PART_WORDS", 70)
    monkeypatch.setattr(writer, "SHARD_WORDS", 100)
    monkeypatch.setattr(writer, "LONGEST_LINE", 40)
