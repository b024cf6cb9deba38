"""The name and version that every stored thing carries."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import FormatError
from .atomic import StrPath, write_text


@dataclass(frozen=True)
class Format:
    """A kind of stored thing, and the newest version of it that this release reads and writes."""

    name: str
    version: int

    def stamp(self, content: Mapping[str, Any]) -> dict[str, Any]:
        """`content` under this format's name and version."""
        return {"format": f"syntactic-w2v {self.name}", "version": self.version, **content}

    def check(self, manifest: Any, path: StrPath) -> dict[str, Any]:
        """`manifest`, if it has this format's stamp and a version that this release knows."""
        found = manifest.get("format") if isinstance(manifest, dict) else None
        if found != f"syntactic-w2v {self.name}":
            holds = f": it holds a {found}" if isinstance(found, str) else ""
            raise FormatError(f"{path} is not a saved {self.name}{holds}.")
        version = manifest.get("version")
        if not isinstance(version, int) or version < 1:
            raise self.damaged(path, "it has no version")
        if version > self.version:
            raise FormatError(
                f"{path} is a {self.name} in format {version}, and this release reads up to {self.version}. "
                "Upgrade with: pip install --upgrade syntactic-w2v"
            )
        return manifest

    def damaged(self, path: StrPath, cause: object) -> FormatError:
        """The error to raise when `path` cannot be read as this format."""
        return FormatError(
            f"{path} is truncated, damaged or not a saved {self.name} ({cause}). Restore it or make it again."
        )

    def write_json(self, path: StrPath, content: Mapping[str, Any]) -> None:
        """Write `content`, stamped, as one atomic JSON file."""
        write_text(path, json.dumps(self.stamp(content), indent=1, allow_nan=False) + "\n")

    def read_json(self, path: StrPath) -> dict[str, Any]:
        """Read what `write_json` wrote."""
        try:
            manifest = json.loads(Path(path).expanduser().read_bytes())
        except ValueError as error:
            raise self.damaged(path, error) from error
        return self.check(manifest, path)
