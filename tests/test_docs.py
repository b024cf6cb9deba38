"""Runs the Python in the README and the docs: each page's blocks in order, in an empty folder."""

import re
import subprocess
import sys

import pytest

from syntactic_w2v.datasets import make_treebank
from tests.conftest import ROOT
from tests.corpus.parsing.conftest import model_cache, spacy_dir  # noqa: F401

BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_on_the_page_runs(page, tmp_path, request):
    if '"articles/"' in page.read_text():  # The reader's own text, and spaCy's download.
        (tmp_path / "articles").mkdir()
        lines = (" ".join(word.form for word in sentence) for sentence in make_treebank(300))
        (tmp_path / "articles" / "text.txt").write_text("\n\n".join(lines))
        (tmp_path / "en_core_web_sm").symlink_to(request.getfixturevalue("spacy_dir"))
    script = tmp_path / "page.py"
    script.write_text("\n".join(BLOCK.findall(page.read_text())))
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
