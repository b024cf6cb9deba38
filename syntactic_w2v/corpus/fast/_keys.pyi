import numpy as np

WORD_KEYS: tuple[str, ...]
CHARACTER_KEYS: tuple[str, ...]

def combined(keys: np.ndarray, codes: np.ndarray) -> np.ndarray: ...
def word_keys(
    codes: np.ndarray, lowered: np.ndarray, kinds: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> np.ndarray: ...
def character_keys(
    codes: np.ndarray, kinds: np.ndarray, is_letter: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> np.ndarray: ...

class KeyTable:
    numbers: np.ndarray
    firsts: np.ndarray
    def __init__(self, keys: np.ndarray) -> None: ...
    def find(self, keys: np.ndarray, values: np.ndarray, default: int) -> np.ndarray: ...
