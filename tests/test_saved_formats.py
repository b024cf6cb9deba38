"""No stored format goes without a sample of each version, or without its row in the manual."""

import re

from tests.conftest import ROOT

SAVED = ROOT / "tests" / "saved"
FORMATS = {
    name: int(version)
    for source in (ROOT / "syntactic_w2v").rglob("*.py")
    for name, version in re.findall(r'\bFormat\("([^"]+)", (\d+)\)', source.read_text(encoding="utf-8"))
}
# Only the release that wrote one of these ever reads it.
WORK_FILES = {"counting result", "study step"}
STAMP = re.compile(rb'"format": "syntactic-w2v ([^"]+)",\s*"version": (\d+)')


def test_every_version_of_every_format_has_a_sample():
    stamps = (STAMP.search(path.read_bytes()) for path in SAVED.rglob("*") if path.is_file())
    samples = {(stamp[1].decode(), int(stamp[2])) for stamp in stamps if stamp}
    kept = FORMATS.keys() - WORK_FILES
    assert samples == {(name, version) for name in kept for version in range(1, FORMATS[name] + 1)}


def test_the_manual_lists_every_format_with_its_version():
    page = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([^`]+)` \| (\d+) \|", page, re.MULTILINE)
    assert {name: int(version) for name, version in rows} == FORMATS
