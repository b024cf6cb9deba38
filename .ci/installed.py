"""Checks an installed copy: it holds all its files, its command runs, and its kernels learn.

Given the folder of spaCy's en_core_web_sm, it also runs the README's example on generated text.
"""

import importlib
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from numpy._core._multiarray_umath import __cpu_features__

import syntactic_w2v
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.native._tables import WIDEST_VARIANT
from syntactic_w2v.release import code_hash

ROOT = Path(__file__).resolve().parent.parent


def check_files():
    source, installed = ROOT / "syntactic_w2v", Path(syntactic_w2v.__file__).resolve().parent
    assert installed != source, "This is the checkout, not an installed copy."
    for path in source.rglob("*.*"):
        name = path.relative_to(source)
        if path.suffix == ".pyx":
            importlib.import_module(".".join(["syntactic_w2v", *name.with_suffix("").parts]))
        if path.suffix not in (".pyc", ".so", ".pyd") and not path.name.startswith("."):
            assert (installed / name).exists(), f"{name} was not installed."
    assert code_hash(installed) == code_hash(source), "The installed copy counts as another release."


def check_command():
    command = shutil.which("syntactic-w2v", path=sysconfig.get_path("scripts"))
    subprocess.run([command, "--help"], check=True, capture_output=True)


def check_instruction_set():
    """A build that overlooks the processor's features works, at half the speed."""
    has = __cpu_features__
    expected = 2 if has["AVX512_SKX"] else 1 if has["AVX2"] and has["FMA3"] else 0
    assert expected == WIDEST_VARIANT, (
        f"The kernels use variant {WIDEST_VARIANT}, and NumPy finds {expected}."
    )


def check_learning():
    corpus = make_treebank(5000)
    for kind in syntactic_w2v.SyntacticWord2Vec, syntactic_w2v.GloVe:
        vectors = kind(corpus, context="dep2h", epochs=20).wv
        assert vectors.similarity("pilot", "doctor") > vectors.similarity("pilot", "airport") + 0.1, kind
    parser = syntactic_w2v.FastParser(make_treebank(200), lang="en")
    assert parser.agreement(make_treebank(50, seed=1)).heads > 0.8


def run_example(spacy_model):
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    text = "\n\n".join(" ".join(word.form for word in sentence) for sentence in make_treebank(300))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The default way to copy a file is by a call that Wine 8 lacks.
        shutil.copytree(spacy_model, folder / "en_core_web_sm", copy_function=shutil.copyfile)
        (folder / "articles").mkdir()
        (folder / "articles" / "text.txt").write_text(text, "utf-8")
        (folder / "example.py").write_text(example, "utf-8")
        subprocess.run([sys.executable, "example.py"], cwd=folder, check=True)


check_files()
check_command()
check_instruction_set()
check_learning()
if len(sys.argv) > 1:
    run_example(sys.argv[1])
print(f"The installed copy works on {sysconfig.get_platform()}, with Python {platform.python_version()}.")
