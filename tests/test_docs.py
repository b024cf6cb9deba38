"""Runs the Python in the README and the docs: each page's blocks in order, in an empty folder."""

import multiprocessing
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
import pytest

from syntactic_w2v import Corpus
from syntactic_w2v.datasets import make_treebank
from tests.conftest import ROOT
from tests.corpus.parsing.conftest import model_cache, spacy_dir  # noqa: F401

BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())
]
LIBRARIES = ["gensim", "pandas", "matplotlib.pyplot", "sklearn.linear_model"]
AS_A_SCRIPT = """
import os, runpy, tempfile
os.chdir(folder)
tempfile.tempdir = temporary
runpy.run_path(script, run_name="__main__")
"""


def run_in_new_python(script):
    run = subprocess.run(
        [sys.executable, script], cwd=script.parent, capture_output=True, text=True, check=False
    )
    assert run.returncode == 0, run.stderr


def run_in_fork(script):
    """From a process that has imported only the `LIBRARIES`, which would take most of each page's time."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES)
    temporary = script.parent / ".temporary"  # A fork ends without cleaning up.
    temporary.mkdir()
    names = {"script": str(script), "folder": str(script.parent), "temporary": str(temporary)}
    with ProcessPoolExecutor(1, context) as fresh:
        fresh.submit(exec, AS_A_SCRIPT, names).result()


def save_stand_in_for_the_speeches(folder):
    """A generated corpus with the fields and the words that the guides ask for."""
    generated, treebank = make_treebank(300), folder / "speeches.conllu"
    nouns = Counter(word.form for sentence in generated for word in sentence if word.upos == "NOUN")
    wanted = ["economy", "peace", "oil", "teachers", "farmers"]
    wanted += ["money", "cash", "bank", "dollar", "currency"]  # WordSim-353 pairs these.
    commonest = [noun for noun, _ in nouns.most_common(len(wanted))]
    words = dict(zip(commonest, wanted, strict=True)) | {"the": "preserve"}
    generated.to_conllu(treebank)
    treebank.write_text(re.sub(r"\w+", lambda word: words.get(word[0], word[0]), treebank.read_text()))
    corpus = Corpus.from_conllu(treebank)
    order = pd.Series(range(corpus.n_documents))
    fields = {"year": 1790 + 4 * order, "president": order, "party": order % 2}
    corpus.with_documents(corpus.documents.assign(**fields)).save(folder / "speeches.corpus")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_the_page_runs(page, tmp_path, request):
    code = "\n".join(BLOCK.findall(page.read_text()))
    if '"articles/"' in code:  # The reader's own text, and spaCy's download.
        (tmp_path / "articles").mkdir()
        lines = (" ".join(word.form for word in sentence) for sentence in make_treebank(300))
        (tmp_path / "articles" / "text.txt").write_text("\n\n".join(lines))
        shutil.copytree(request.getfixturevalue("spacy_dir"), tmp_path / "en_core_web_sm")
    if 'Corpus.load("speeches.corpus")' in code:
        save_stand_in_for_the_speeches(tmp_path)
    script = tmp_path / "page.py"
    script.write_text(code)
    starts_processes = '"articles/"' in code or "__main__" in code
    (run_in_new_python if starts_processes or sys.platform != "linux" else run_in_fork)(script)
