"""Probabilities from a trained model."""

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import softmax

from .state import State

logger = logging.getLogger(__name__)


def likeliest_contexts(model: State, words: Iterable[str], topn: int) -> list[tuple[str, float]] | None:
    if not model.negative:
        raise RuntimeError(
            "Predicting contexts needs their vectors, which come from training with negative > 0."
        )
    if isinstance(words, str):
        raise TypeError(f"Give a list of words, such as [{words!r}], not a string.")
    known = [word for word in words if word in model.wv]
    if not known:
        logger.warning("None of the words is in the vocabulary, so there is no prediction.")
        return None
    hidden = model.wv[known].sum(axis=0) / (len(known) if model.cbow_mean else 1)
    chances = softmax(model.cv.vectors @ hidden)
    return [
        (model.cv.index_to_key[row], float(chances[row]))
        for row in np.argsort(-chances, kind="stable")[:topn]
    ]


def sentence_scores(
    model: State, sentences: Any, most: int, chunksize: int, report_delay: float
) -> np.ndarray:
    raise NotImplementedError
