import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.systems import WINDOWS, use_the_same_text_files_everywhere

if WINDOWS:
    use_the_same_text_files_everywhere()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent

WORKED_SENTENCE = """\
The the DET 3 det
young young ADJ 3 amod
pilot pilot NOUN 4 nsubj
wants want VERB 0 root
to to PART 6 mark
land land VERB 4 xcomp
her her PRON 9 nmod:poss
small small ADJ 9 amod
plane plane NOUN 6 obj
near near ADP 12 case
a a DET 12 det
river river NOUN 6 obl
today today NOUN 6 obl:tmod
. . PUNCT 4 punct
"""


@pytest.fixture
def ctrl_c():
    """Let SIGINT raise KeyboardInterrupt, which it does not in a shell's background job."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of outside data beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def worked_path(tmp_path_factory):
    """A CoNLL-U file of the sentence that the docs work through, in UD relations."""
    rows = [line.split() for line in WORKED_SENTENCE.splitlines()]
    lines = [
        f"{number}\t{form}\t{lemma}\t{upos}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for number, (form, lemma, upos, head, relation) in enumerate(rows, 1)
    ]
    path = tmp_path_factory.mktemp("worked") / "worked.conllu"
    path.write_text("".join(lines) + "\n")
    return path


@pytest.fixture(scope="session")
def run_command():
    """Run `syntactic-w2v` with these arguments in a process of its own."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "syntactic_w2v", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)

    return run
