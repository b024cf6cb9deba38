import numpy as np

from .learning import Supervision
from .network import Network

WIDTH: int
LARGEST_OUTPUT: int

def check_network(
    features: np.ndarray,
    choice_starts: np.ndarray,
    choices: np.ndarray,
    rows: np.ndarray,
    outputs: np.ndarray,
) -> None: ...
def run(
    network: Network,
    variant: int,
    items: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    heads: np.ndarray | None = None,
    supervision: Supervision | None = None,
) -> None: ...
