"""Builds one extension from each .pyx file; everything else is in pyproject.toml."""

import os
import shlex
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

PACKAGE = Path("syntactic_w2v")
# No -march: each kernel is compiled for every instruction set and chosen at run time.
# No -ffast-math: training detects divergence through NaN.
FLAGS = ["-O3", "-g0", "-ffp-contract=fast", "-fno-math-errno"]
# CFLAGS comes before these, so it cannot override them, and it reaches the linker too.
EXTRA_FLAGS = shlex.split(os.environ.get("SYNTACTIC_W2V_CFLAGS", ""))

extensions = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [str(source)],
        include_dirs=[str(source.parent), PACKAGE.name],
        depends=[
            str(header)
            for folder in (source.parent, PACKAGE / "native")
            for header in sorted(folder.glob("*.h"))
        ],
        extra_compile_args=FLAGS + EXTRA_FLAGS,
    )
    for source in sorted(PACKAGE.rglob("*.pyx"))
]
# Cython's memoryview support is most of each module's code. Compiled once, it halves the build.
SHARED = "syntactic_w2v._cython"

setup(
    ext_modules=cythonize(
        [*extensions, Extension(SHARED, ["build/_cython.c"], extra_compile_args=["-g0", *EXTRA_FLAGS])],
        shared_utility_qualified_name=SHARED,
        build_dir="build",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": 2}},
)
