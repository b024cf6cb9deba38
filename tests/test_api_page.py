import importlib
import re

from click.testing import CliRunner

import syntactic_w2v
from syntactic_w2v.cli import main
from tests.conftest import ROOT


def test_the_api_reference_has_every_top_level_name():
    shown = set()
    for target in re.findall(r"^::: (\S+)", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE):
        shown.add(target.rpartition(".")[2])
        if ROOT.joinpath(*target.split(".")).is_dir():
            shown.update(importlib.import_module(target).__all__)
    assert set(syntactic_w2v.__all__) - shown == set()


def test_the_package_and_the_command_give_one_version():
    assert (
        CliRunner().invoke(main, ["--version"]).stdout
        == f"syntactic-w2v, version {syntactic_w2v.__version__}\n"
    )
