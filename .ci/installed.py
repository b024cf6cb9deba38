"""Checks an installed copy: it holds all its files, its command runs, and its kernels learn."""

import importlib
import subprocess
import sys
from pathlib import Path

import syntactic_w2v
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.release import code_hash

source = Path(__file__).resolve().parent.parent / "syntactic_w2v"
installed = Path(syntactic_w2v.__file__).resolve().parent
assert installed != source, "This is the checkout, not an installed copy."

for path in source.rglob("*.*"):
    name = path.relative_to(source)
    if path.suffix == ".pyx":
        importlib.import_module(".".join(["syntactic_w2v", *name.with_suffix("").parts]))
    if path.suffix not in (".pyc", ".so") and not path.name.startswith("."):
        assert (installed / name).exists(), f"{name} was not installed."
assert code_hash(installed) == code_hash(source), "The installed copy counts as another release."

subprocess.run([Path(sys.executable).with_name("syntactic-w2v"), "--help"], check=True, capture_output=True)

corpus = make_treebank(5000)
for kind in syntactic_w2v.SyntacticWord2Vec, syntactic_w2v.GloVe:
    vectors = kind(corpus, context="dep2h", epochs=20).wv
    assert vectors.similarity("pilot", "doctor") > vectors.similarity("pilot", "airport") + 0.1, kind
