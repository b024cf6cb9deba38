"""Weights for an ensemble's members, from a question's three query words alone.

A candidate's score is the weighted sum of its 3CosAdd scores in the members. A member's weight is the
softplus of a linear function of the question's features: the three cosines among a, b and c in every member,
and the words' log ranks. Fitting maximises the softmax probability of the right answers among each question's
best candidates. Without features, the same fit gives one fixed weight for each member.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from ..evaluation.solving import OFFSET, Matched, Queries, nearest
from ..native.arithmetic import one_blas_thread
from .members import Members

_CANDIDATES = 20
_SHARPNESS = 10.0  # Brings differences between cosines to the scale of logits.
_RIDGE = 3.0
_BATCH = 512


@dataclass(frozen=True)
class Router:
    """`slopes` (features by members) and `intercepts`, for features as `_features` gives them."""

    slopes: np.ndarray
    intercepts: np.ndarray

    def weights(self, members: Members, rows: np.ndarray) -> np.ndarray:
        """For each question's three `rows`, the members' weights, which sum to one."""
        activations = np.einsum("qf,fm->qm", _features(members, rows), self.slopes) + self.intercepts
        return usable_weights(members, rows, np.logaddexp(0, np.maximum(activations, -30)))


def usable_weights(members: Members, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each question's shares of `weights` among the members that have all its words, or else among all."""
    usable = weights * members.known[rows].all(axis=1)
    usable = np.where(usable.any(axis=1, keepdims=True), usable, weights)
    return usable / usable.sum(axis=1, keepdims=True)


def best_rows(members: Members, matched: Matched, weights: np.ndarray, topn: int) -> np.ndarray:
    """The best candidates for each answerable question, with the members weighted by its row of `weights`."""
    summands = [
        Queries.of_words(space, matched.queries, column[:, None] * OFFSET)
        for space, column in zip(members.spaces, weights.T, strict=True)
    ]
    return nearest(summands, matched.identities, matched.barred(), topn)


def fit_router(members: Members, matched: Matched) -> tuple[np.ndarray, Router]:
    """The best fixed weights for these questions, and the router."""
    rows = matched.queries
    equal = usable_weights(members, rows, np.ones(len(members.names)))
    candidates = best_rows(members, matched, equal, _CANDIDATES)
    right = np.column_stack([matched.is_right(column) for column in candidates.T])
    # A question whose answer is nowhere near the top cannot be won, and would only pull the weights about.
    winnable = right.any(axis=1)
    if not winnable.any():
        raise ValueError(
            f"Nothing to fit: of the {len(rows):,} answerable questions in {matched.analogies.name}, none "
            f"has a right answer among the {_CANDIDATES} best candidates. Give more questions or better "
            "vectors, or use the ensemble without calling fit."
        )
    rows, candidates, right = rows[winnable], candidates[winnable], right[winnable]
    scores = _SHARPNESS * _member_scores(members, rows, candidates) * (equal[winnable, None] > 0)
    problem = _Problem(scores, candidates >= 0, right, len(np.unique(rows[:, 2])))

    features = _features(members, rows)
    mean, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 0.01)
    fixed = np.logaddexp(0, problem.solve(features[:, :0])[-1])
    solution = problem.solve((features - mean) / scale)
    slopes = solution[:-1] / scale[:, None]
    return fixed / fixed.sum(), Router(slopes, solution[-1] - mean @ slopes)


def count_features(n_members: int) -> int:
    """How many features a question has."""
    return 3 * n_members + 3


def _features(members: Members, rows: np.ndarray) -> np.ndarray:
    features = np.empty((len(rows), count_features(len(members.names))))
    features[:, -3:] = np.log1p(rows)
    for start in range(0, len(rows), _BATCH):
        batch = slice(start, start + _BATCH)
        for number, matrix in enumerate(members.matrices):
            words = matrix[rows[batch]]
            cosines = np.einsum("qid,qid->qi", words, np.roll(words, 1, axis=1))
            features[batch, 3 * number : 3 * number + 3] = cosines
    return features


def _member_scores(members: Members, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    scores = np.empty((*candidates.shape, len(members.names)))
    for start in range(0, len(rows), _BATCH):
        batch = slice(start, start + _BATCH)
        for number, matrix in enumerate(members.matrices):
            a, b, c = matrix[rows[batch].T]
            scores[batch, :, number] = np.einsum("qd,qkd->qk", b - a + c, matrix[candidates[batch]])
    return scores


@dataclass(frozen=True)
class _Problem:
    """`scores` of questions by candidates by members; which candidates exist, and which are right."""

    scores: np.ndarray
    exists: np.ndarray
    right: np.ndarray
    n_targets: int  # Questions repeat a few words, so the prior is weighed against these, not the questions.

    def solve(self, features: np.ndarray) -> np.ndarray:
        """The coefficients for each member: a row for each feature, and last the intercepts."""
        design = np.column_stack([features, np.ones(len(features))])
        start = np.zeros(design.shape[1] * self.scores.shape[2])
        with one_blas_thread():
            found = optimize.minimize(self.loss, start, args=(design,), jac=True, method="L-BFGS-B")
        return found.x.reshape(design.shape[1], -1)

    def loss(self, flat: np.ndarray, design: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean negative log probability of the right answers, plus a ridge penalty; and its gradient."""
        coefficients = flat.reshape(design.shape[1], -1)
        activations = design @ coefficients
        logits = np.einsum("qkm,qm->qk", self.scores, np.logaddexp(0, activations))
        everything, wanted = np.where(self.exists, logits, -np.inf), np.where(self.right, logits, -np.inf)
        loss = (special.logsumexp(everything, axis=1) - special.logsumexp(wanted, axis=1)).mean()
        excess = special.softmax(everything, axis=1) - special.softmax(wanted, axis=1)
        by_activation = np.einsum("qkm,qk->qm", self.scores, excess) * special.expit(activations)

        ridge = np.full((len(coefficients), 1), _RIDGE / self.n_targets)
        ridge[-1] /= 100  # The intercepts are held only enough to stay finite.
        gradient = design.T @ by_activation / len(design) + ridge * coefficients
        return float(loss + (ridge * coefficients**2).sum() / 2), gradient.ravel()
