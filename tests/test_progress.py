import subprocess
import sys

from tests.systems import needs_fork

SCRIPT = """
import os
from syntactic_w2v.progress import progress_bar

bar = progress_bar("Before", 1, "things", False)
if os.fork() == 0:
    bar.get_lock().acquire()
    os.kill(os.getpid(), 9)
os.wait()
progress_bar("After", 1, "things", False).close()
"""


@needs_fork
def test_a_child_that_is_killed_in_a_bar_does_not_hang_its_parent():
    assert subprocess.run([sys.executable, "-c", SCRIPT], timeout=120, check=False).returncode == 0
