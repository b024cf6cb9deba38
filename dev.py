"""Runs the demo, the tests and the developers' other tasks, with Python alone.

Each task installs what it needs into a virtual environment in this folder, and compiles the kernels if they changed.
"""

# This runs before anything is installed, and perhaps under a Python that is too old for the library.
import inspect
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / "build"
PYTHONS = ("3.13", "3.12", "3.11")
# A sanitizer writes its report straight to the descriptor and exits, so pytest must not capture that.
WATCHED_PYTEST = ("pytest", "--capture=sys", "-o", "pythonpath=")
TASKS = {}


def run(*command, cwd=ROOT, **variables):
    """Run a command with further environment variables. If it fails, exit with its status."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    # Packages are installed without bytecode, which saves minutes, so each module must be cached when first used.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    status = subprocess.run([str(word) for word in command], cwd=cwd, env=environment, check=False).returncode
    if status:
        sys.exit(status)


def output(*command):
    """What a command prints, or nothing if it fails or does not exist."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def find_python(versions):
    """The command of a Python that has one of these versions, and this Python if it has."""
    commands = [[sys.executable]]
    for version in versions:
        commands += [[f"python{version}"], ["py", f"-{version}"]]
    for command in commands:
        if output(*command, "-c", "import sysconfig; print(sysconfig.get_python_version())") in versions:
            return command
    sys.exit(
        f"This needs Python {' or '.join(versions)}, and found none. gensim does not build on later versions. "
        f"Install Python {versions[0]}, from https://www.python.org/downloads/ for example, and run this file with it."
    )


class Environment:
    """A virtual environment with this checkout and some of the dependency groups of pyproject.toml."""

    def __init__(self, *groups, name=".venv", versions=PYTHONS, constraints=None):
        self.folder = ROOT / name
        self.programs = self.folder / ("Scripts" if sys.platform == "win32" else "bin")
        self.python = self.programs / "python"
        if not (self.folder / "created").exists():
            run(*find_python(versions), "-m", "venv", self.folder)
            run(self.python, "-m", "pip", "install", "--quiet", "pip>=25.1")
            (self.folder / "created").touch()
        self.pip = [self.python, "-m", "pip", "install", "--quiet", "--no-compile"]
        if constraints:
            (self.folder / "constraints.txt").write_text(output(self.python, constraints), encoding="utf-8")
            self.pip += ["--constraint", self.folder / "constraints.txt"]
        native = [path for path in ROOT.glob("syntactic_w2v/**/*") if path.suffix in (".pyx", ".pxd", ".h")]
        self.install(
            "built", ["--editable", "."], [ROOT / "setup.py", *native], "this library and compiling it"
        )
        for group in groups:
            self.install(f"with-{group}", ["--group", group], [], f"the {group} tools")

    def install(self, record, arguments, sources, what):
        """Run pip, unless the file `record` shows that it ran after the last change to its sources."""
        record = self.folder / record
        changed = max(path.stat().st_mtime for path in [ROOT / "pyproject.toml", *sources])
        if not record.exists() or record.stat().st_mtime < changed:
            print(
                f"Installing {what}, in {self.folder.name}. The first time, this takes a few minutes.",
                flush=True,
            )
            run(*self.pip, *arguments, PYTHONWARNINGS="ignore:Editable")
            record.touch()

    def module(self, *arguments, **options):
        run(self.python, "-m", *arguments, **options)

    def test(self, arguments):
        self.module("pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", *arguments)

    def instrumented(self, name, compiler, flags):
        """Compile a second copy of the package into build/NAME, and return the variables that select it."""
        copy = BUILD / name
        build = ["setup.py", "-q", "build", "--build-lib", copy, "--build-temp", copy / "objects"]
        flags = f"-O1 -g1 -fno-omit-frame-pointer {flags}"
        run(self.python, *build, CC=compiler, LDSHARED=f"{compiler} -shared", SYNTACTIC_W2V_CFLAGS=flags)
        return {"PYTHONSAFEPATH": 1, "PYTHONPATH": os.pathsep.join([str(copy), str(ROOT)])}


def task(function):
    TASKS[function.__name__.replace("_", "-")] = function
    return function


@task
def demo(*arguments):
    """Train on generated text, or on the CoNLL-U whose path you give."""
    Environment().module("syntactic_w2v.datasets.demo", *arguments, cwd=Path.cwd())


@task
def test(*arguments):
    """Run the tests. Arguments go to pytest."""
    Environment("test").test(arguments)


@task
def test_lowest(*arguments):
    """Run them on Python 3.11, with the lowest version of each dependency."""
    lowest = ROOT / ".ci" / "lowest.py"
    Environment("test", name=".venv-lowest", versions=PYTHONS[-1:], constraints=lowest).test(arguments)


@task
def test_newest(*arguments):
    """Run them on Python 3.13."""
    Environment("test", name=".venv-newest", versions=PYTHONS[:1]).test(arguments)


@task
def lint():
    """Run ruff, mypy and the check that imports run one way."""
    programs = Environment("lint").programs
    run(programs / "ruff", "check", ".")
    run(programs / "ruff", "format", "--check", ".")
    run(programs / "mypy")
    run(programs / "lint-imports")


@task
def docs():
    """Build the manual in build/site."""
    Environment("docs").module("mkdocs", "build", "--strict")


@task
def benchmark(*arguments):
    """Run the benchmarks on the corpus that you give, or else at their small size."""
    Environment("test").module("benchmarks", "--out", BUILD / "benchmarks.json", *(arguments or ["--small"]))


def under_address_sanitizer():
    """The environment and the variables for a copy under AddressSanitizer and UBSan, which can also guide a fuzzer."""
    environment = Environment("native", "test", "fuzz")
    flags = [
        "-fno-wrapv -fno-sanitize-recover=all -fsanitize=address,undefined,fuzzer-no-link",
        "-fno-sanitize=pointer-overflow",  # Cython's wrappers add 0 to a null pointer, for a call without arguments.
        "-fsanitize-coverage-allowlist=tests/fuzz/guided.txt",
    ]
    atheris = Path(output(environment.python, "-c", "import atheris; print(atheris.path())"))
    return environment, {
        **environment.instrumented("instrumented", "clang", " ".join(flags)),
        "LD_PRELOAD": atheris / "asan_with_fuzzer.so",  # The runtime of all three.
        "PYTHONMALLOC": "malloc",
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:allow_addr2line=1",
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }


@task
def sanitize(*arguments):
    """Run the native code's tests under AddressSanitizer and UBSan."""
    environment, variables = under_address_sanitizer()
    native = [f"tests/{name}" for name in ("models", "contexts", "corpus", "pairs", "vectors", "evaluation")]
    environment.module(*WATCHED_PYTEST, "-p", "tests.fenced_rows", *(arguments or native), **variables)


@task
def fuzz(*arguments):
    """Run the fuzzers in tests/fuzz, or those that you name, under the same for a minute each."""
    environment, variables = under_address_sanitizer()
    options = [word for word in arguments if word.startswith("-")]
    names = [word for word in arguments if word not in options]
    for name in names or sorted(path.stem for path in ROOT.glob("tests/fuzz/[a-z]*.py")):
        defaults = ["-max_total_time=60", "-timeout=30", f"-artifact_prefix=build/{name}-"]
        environment.module(f"tests.fuzz.{name}", *defaults, *options, **variables)


@task
def races(*arguments):
    """Run the tests of training on several threads under ThreadSanitizer."""
    environment = Environment("native", "test")
    # Clang's ThreadSanitizer does not watch vectors of more than 16 bytes.
    variables = environment.instrumented("races", "gcc", "-fsanitize=thread")
    variables["LD_PRELOAD"] = output("gcc", "-print-file-name=libtsan.so")
    variables["TSAN_OPTIONS"] = "halt_on_error=1"
    threaded = ["tests/models", "tests/corpus/fast", "-k", "any_number_of_workers"]
    environment.module(*WATCHED_PYTEST, *(arguments or threaded), **variables)


@task
def sanitize_gpu():
    """Run the GPU's kernels under NVIDIA's compute-sanitizer."""
    pytest = [Environment("test").python, "-m", "pytest", "-p", "tests.models.word2vec.gpu.unpooled"]
    tests = ["tests/models/word2vec/gpu/test_kernels.py", "-k", "not memory"]
    for tool in "memcheck", "racecheck", "initcheck", "synccheck":
        run("compute-sanitizer", "--tool", tool, "--error-exitcode", "1", *pytest, *tests)


@task
def clean():
    """Delete the environments and everything that was compiled."""
    for folder in [*ROOT.glob(".venv*"), *ROOT.glob("build"), *ROOT.glob("*.egg-info")]:
        shutil.rmtree(folder)
    for path in ROOT.glob("syntactic_w2v/**/*"):
        if path.suffix in (".so", ".pyd"):
            path.unlink()


def usage():
    lines = [f"  {name:14}{function.__doc__}" for name, function in TASKS.items()]
    return "\n".join(["Usage: python dev.py TASK [ARGUMENTS]\n", __doc__, *lines])


if __name__ == "__main__":
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print(usage())
    elif name not in TASKS:
        sys.exit(f"There is no task {name!r}.\n\n{usage()}")
    elif arguments and not inspect.signature(TASKS[name]).parameters:
        sys.exit(f"The task {name} takes no arguments.")
    else:
        try:
            TASKS[name](*arguments)
        except KeyboardInterrupt:
            sys.exit(130)
