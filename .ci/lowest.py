"""Prints pip constraints that hold each dependency, extras' too, at the lowest version that is declared."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
for group in project["dependencies"], *project["optional-dependencies"].values():
    for requirement in group:
        name, version = re.match(r"([\w.-]+)(?:\[.*\])?>=([\d.]+)", requirement).groups()
        print(f"{name}=={version}")
