"""Plain views of a corpus and of a run's folder, to assert on."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.conftest import ROOT
from tests.systems import KILL, KILLED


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


@contextmanager
def stalled_parse(texts, out, model_dir, options, n_shards):
    """A script that has parsed `n_shards` and waits for more text, until it is killed. It has no __main__ guard."""
    (script := out.with_name("script.py")).write_text(f"""
import time
from syntactic_w2v import Corpus
from syntactic_w2v.cluster import DaskExecutor
def texts():
    yield from {texts!r}
    time.sleep(1000)
Corpus.from_text(texts(), out={str(out)!r}, model_dir={str(model_dir)!r}, shard_size=300, {options})
""")
    variables = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, script], stderr=subprocess.DEVNULL, env=variables) as run:
        try:
            wait_until(lambda: len(finished_shards(out)) >= n_shards or run.poll() is not None)
            yield run
        finally:
            os.kill(run.pid, KILL)
    assert run.returncode == KILLED
