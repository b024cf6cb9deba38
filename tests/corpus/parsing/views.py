"""Plain views of a corpus and of a run's folder, to assert on."""

import re
import time


def words_of(corpus):
    """Each sentence in the form of `grammar.Tree.words`."""
    return [[(w.form, w.lemma, w.upos, w.head, w.relation) for w in sentence] for sentence in corpus]


def forms_of(corpus):
    return [[word.form for word in sentence] for sentence in corpus]


def conllu_of(corpus, folder):
    corpus.to_conllu(folder / "view.conllu")
    return (folder / "view.conllu").read_text()


def document_ids(corpus, folder):
    return re.findall("^# newdoc id = (.*)", conllu_of(corpus, folder), re.MULTILINE)


def finished_shards(out):
    return sorted(out.glob(".parts/[0-9]*.part"))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
