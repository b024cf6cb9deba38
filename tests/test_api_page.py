import importlib
import re

import syntactic_w2v
from tests.conftest import ROOT


def test_the_api_reference_has_every_top_level_name():
    shown = set()
    for target in re.findall(r"^::: (\S+)", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE):
        shown.add(target.rpartition(".")[2])
        if ROOT.joinpath(*target.split(".")).is_dir():
            shown.update(importlib.import_module(target).__all__)
    assert set(syntactic_w2v.__all__) - shown == set()
