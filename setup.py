"""Builds one extension from each .pyx file; everything else is in pyproject.toml.

The kernels need GCC or Clang. On Windows, and wherever there is no compiler, pip fetches Zig, which contains Clang.
Two environment variables change the build:

    SYNTACTIC_W2V_TARGET   Use Zig in any case, and compile for this system, such as aarch64-linux-gnu.2.17.
    SYNTACTIC_W2V_CFLAGS   More flags for the compiler. They come after ours, whereas CFLAGS comes before.
"""

import os
import platform
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PACKAGE = Path("syntactic_w2v")
# Cython's memoryview support is most of each module's code. Compiled once, it halves the build.
SHARED = "syntactic_w2v._cython"
ZIG = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["dependency-groups"]["zig"]
WORKERS = min(os.cpu_count() or 1, 8)

# No -march: each kernel is compiled for every instruction set and chosen at run time.
# No -ffast-math: training detects divergence through NaN.
FLAGS = [
    *["-O3", "-g0", "-ffp-contract=fast", "-fno-math-errno"],
    "-fsigned-char",  # As on x86, and unlike Linux on Arm.
    "-DPy_LIMITED_API=0x030B0000",  # Python's stable ABI, with which one wheel serves 3.11 and later.
    "-Werror=implicit-function-declaration",  # So that a call outside that ABI fails here, and not on import.
    *shlex.split(os.environ.get("SYNTACTIC_W2V_CFLAGS", "")),
]


def has_compiler():
    """macOS has a `cc` even without its developer tools, so this runs it."""
    command = shlex.split(sysconfig.get_config_var("CC"))
    try:
        return subprocess.run([*command, "--version"], capture_output=True, check=False).returncode == 0
    except FileNotFoundError:
        return False


def zig_target():
    """The system for which Zig is to compile, or None to use the compiler that is installed."""
    if target := os.environ.get("SYNTACTIC_W2V_TARGET"):
        return target
    if sys.platform == "win32":  # Microsoft's compiler has no vector extensions.
        return "x86_64-windows-gnu"
    if "CC" in os.environ or has_compiler():
        return None
    processor = platform.machine().replace("arm64", "aarch64")
    return f"{processor}-macos" if sys.platform == "darwin" else f"{processor}-linux-gnu.2.17"


TARGET = zig_target()
FOR_WINDOWS = "windows" in (TARGET or "")


class BuildExtensions(build_ext):
    def finalize_options(self):
        # Python prefers a file that is named for its version. In a checkout, an old one would hide a newer build.
        self.for_any_version = not (self.inplace or self.editable_mode)
        super().finalize_options()

    def get_ext_filename(self, fullname):
        if not self.for_any_version:
            return super().get_ext_filename(fullname)
        return os.path.join(*fullname.split(".")) + (".pyd" if FOR_WINDOWS else ".abi3.so")

    def build_extension(self, extension):
        if TARGET:
            self.build_with_zig(extension)
        else:
            super().build_extension(extension)

    def build_with_zig(self, extension):
        """One call compiles and links, with the compiler's runtime inside. Zig caches what has not changed."""
        command = [sys.executable, "-m", "ziglang", "cc", "-target", TARGET, "-shared", "-s"]
        command += ["-fwrapv", "-DNDEBUG", *FLAGS, *extension.sources]
        command += [f"-I{folder}" for folder in [*extension.include_dirs, *self.include_dirs]]
        if FOR_WINDOWS:
            command += [f"-L{folder}" for folder in self.library_dirs if os.path.isdir(folder)]
            command += ["-DMS_WIN64", "-lpython3"]
        elif "macos" in TARGET:
            command += ["-undefined", "dynamic_lookup"]
        # Zig leaves other files beside its output, which must not reach the wheel.
        linked = Path(self.build_temp, self.get_ext_filename(extension.name))
        installed = Path(self.get_ext_fullpath(extension.name))
        for path in linked, installed:
            path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([*command, "-o", linked], check=True)
        shutil.copy(linked, installed)


def extensions():
    for source in sorted(PACKAGE.rglob("*.pyx")):
        headers = [*sorted(source.parent.glob("*.h")), *sorted(PACKAGE.glob("native/*.h"))]
        yield Extension(
            ".".join(source.with_suffix("").parts),
            [source.as_posix()],
            include_dirs=[str(source.parent), PACKAGE.name],
            depends=[header.as_posix() for header in headers],
            extra_compile_args=FLAGS,
        )
    yield Extension(SHARED, ["build/_cython.c"], extra_compile_args=FLAGS)


if __name__ == "__main__":  # Cython's worker processes may import this file.
    setup(
        ext_modules=cythonize(
            list(extensions()),
            shared_utility_qualified_name=SHARED,
            build_dir="build",
            nthreads=WORKERS,
            compiler_directives={
                "language_level": 3,
                "boundscheck": False,
                "wraparound": False,
                "cdivision": True,
            },
        ),
        cmdclass={"build_ext": BuildExtensions},
        setup_requires=ZIG if TARGET else [],
        options={
            "build": {"build_base": f"build/{TARGET or 'local'}"},
            "build_ext": {"parallel": WORKERS},
            "bdist_wheel": {"py_limited_api": "cp311"},
        },
    )
