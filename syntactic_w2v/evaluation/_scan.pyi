import numpy as np

def scan(
    similarities: np.ndarray,
    identities: np.ndarray,
    start: int,
    terms: np.ndarray,
    weights: np.ndarray | None,
    shift: float,
    epsilon: float,
    barred: np.ndarray,
    bounds: np.ndarray,
    best_scores: np.ndarray,
    best_rows: np.ndarray,
) -> None: ...
