import numpy as np

def scan(
    similarities: np.ndarray,
    identities: np.ndarray,
    start: int,
    terms: np.ndarray,
    weights: np.ndarray | None,
    excluded: np.ndarray,
    best_scores: np.ndarray,
    best_rows: np.ndarray,
) -> None: ...
