"""Which release of this package a process runs."""

import hashlib
import socket
from functools import cache
from pathlib import Path


def version() -> str:
    """The installed version."""
    from importlib import metadata

    try:
        return metadata.version("syntactic-w2v")
    except metadata.PackageNotFoundError:
        return "uninstalled"


@cache
def release() -> str:
    """The version, with a hash of the code, since two checkouts may differ under one number."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        if not any(part.startswith(".") for part in path.parts[-2:]):  # An editor's or Jupyter's copy
            digest.update(path.read_bytes())
    return f"{version()} (code {digest.hexdigest()[:8]})"


def check_release(expected: str) -> None:
    """On a worker: refuse work from a client that runs `expected`, if that is not this release."""
    if release() != expected:
        raise ValueError(
            f"The worker on {socket.gethostname()} has syntactic-w2v {release()}, and the client has {expected}. "
            "Install one version everywhere, then restart the workers and the client."
        )
