"""A study's folder: claiming it, and writing the results there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..corpus import Corpus, CorpusLike, open_corpus
from ..errors import FormatError
from ..pairs import Pairs
from ..storage import StrPath, TemporaryFolder, check_writable, exclusive, system, write_text
from .results import FORMAT, RESULTS, Study
from .steps import STEPS, StepRunner

SCORES, REPORT = "scores.csv", "report.html"
TABLES, FIGURES = "tables", "figures"
FIGURE_NAMES, FIGURE_FORMATS = ("ensemble-size", "reach", "learning-curves", "distances"), ("svg", "pdf")


def check_folder(out: StrPath) -> Path:
    """`out` as an absolute path, if a study can be written there without replacing anything else."""
    given = Path(out).expanduser()
    system.check_name(given)
    folder = given.resolve()
    check_writable(folder / RESULTS)
    if not _is_study(folder):
        for name in (RESULTS, SCORES, REPORT, TABLES, FIGURES):
            if (folder / name).exists():
                raise FileExistsError(f"{out} is not a study, and holds a {name}. Give another folder.")
    # A spreadsheet that has it open would otherwise stop the study at its end.
    system.check_not_in_use(folder / SCORES)
    return folder


def _is_study(folder: Path) -> bool:
    try:
        return any(folder.glob(f"{STEPS}/survey-*.json")) or bool(FORMAT.read_json(folder / RESULTS))
    except (FileNotFoundError, FormatError):
        return False


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Keep other studies and searches out of `folder`, since results would mix. Yields a scratch folder in it."""
    (folder / STEPS).mkdir(parents=True, exist_ok=True)
    busy = f"Another study or search is running in {folder}. Wait for it to end, or give another folder."
    with exclusive(folder / STEPS / "lock", busy), TemporaryFolder(folder / STEPS, shared=True) as scratch:
        yield scratch.path


def corpus_for(runner: StepRunner, source: CorpusLike, folder: Path) -> Corpus:
    """The corpus, where `runner` can read it. For an executor, a temporary one is saved in `folder`."""
    if isinstance(source, Pairs):
        raise TypeError("Contexts are compared on a corpus, and these are pairs. Give the corpus itself.")
    corpus = open_corpus(source, workers=runner.workers, progress=runner.progress)
    if runner.executor is None or corpus.folders:
        return corpus
    copy = folder / STEPS / f"corpus-{corpus.fingerprint[:20]}"
    try:
        return Corpus.load(copy)
    except (FileNotFoundError, FormatError):
        corpus.save(copy)
        return Corpus.load(copy)


def write_tables(study: Study) -> None:
    """Write the tables that a paper would show, as LaTeX."""
    for name in "summary", "settings", "coverage", "profiles", "ensembles", "neighbours":
        table, path = getattr(study, name), study.path / TABLES / f"{name}.tex"
        if table.rows:
            write_text(path, table.to_latex())
        else:
            system.remove(path)


def remove_report(folder: Path) -> None:
    for name in REPORT, *(f"{FIGURES}/{name}.{suffix}" for name in FIGURE_NAMES for suffix in FIGURE_FORMATS):
        system.remove(folder / name)
