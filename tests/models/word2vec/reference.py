"""word2vec's gradients in float64 NumPy, one decision at a time."""

from collections import defaultdict

import numpy as np
from scipy.special import expit


def slope(margin):
    """The size of the logistic loss's gradient, which falls again where a decision is far wrong."""
    return np.where(margin < -6, 6 / np.maximum(-margin, 6), expit(-margin))


def steps(matrices, words, contexts, negatives, rate):
    """The loss and the changes of a cell's step of pairs, followed by its step of the same words as takers."""
    inputs, outputs = (matrices[name].astype(float) for name in ("words", "contexts"))

    margins = np.vecdot(inputs[words], outputs[contexts])
    loss = np.logaddexp(0, -margins).sum()
    g = damped(words, contexts, margins, rate)[:, None]
    for run in (slice(first, first + 4) for first in range(0, len(words), 4)):
        inputs, outputs = (
            inputs + summed(inputs, words[run], g[run] * outputs[contexts[run]]),
            outputs + summed(outputs, contexts[run], g[run] * inputs[words[run]]),
        )

    takers, negatives = np.repeat(words, len(negatives)), np.tile(negatives, len(words))
    margins = -np.vecdot(inputs[takers], outputs[negatives])
    loss += np.logaddexp(0, -margins).sum()
    g = -damped(takers, negatives, margins, rate)[:, None]
    return loss, {
        "words": inputs + summed(inputs, takers, g * outputs[negatives]) - matrices["words"],
        "contexts": outputs + summed(outputs, negatives, g * inputs[takers]) - matrices["contexts"],
    }


def damped(words, contexts, margins, rate):
    """The size of each decision's step, such that no row is pulled by more than a limit."""
    pulls, limit = rate * slope(margins), max(rate, 0.4)
    heaviest = np.maximum(np.bincount(words, pulls)[words], np.bincount(contexts, pulls)[contexts])
    return pulls * limit / np.maximum(heaviest, limit)


def gradients(matrices, words, contexts, negatives):
    """Each decision's word, context and two vectors; the loss; and each decision's g, without the rate."""
    made = [(word, context, 1) for word, context in zip(words, contexts, strict=True)]
    words, contexts, labels = np.array(made + [(word, other, -1) for word in words for other in negatives]).T
    vectors = matrices["words"][words].astype(float), matrices["contexts"][contexts].astype(float)
    margins = labels * np.vecdot(*vectors)
    return words, contexts, vectors, np.logaddexp(0, -margins).sum(), labels * slope(margins)


def summed(matrix, rows, changes):
    sums = np.zeros(matrix.shape)
    np.add.at(sums, rows, changes)
    return sums


def decisions(context, negatives, paths):
    """The (matrix, row, label) of each yes-or-no decision that predicts `context`."""
    steps = paths[1][paths[0][context] : paths[0][context + 1]] if paths else []
    found = [("nodes", step // 2, 1 - 2 * (step % 2)) for step in steps]
    if len(negatives):
        found += [("contexts", context, 1), *(("contexts", negative, -1) for negative in negatives)]
    return found


def changes(matrices, bags, rate, *, negatives=(), paths=None, combine=None, pieces=None, locks=None):
    """The loss of `bags`, each (words, context), and every matrix's change, with all gradients taken at the start."""
    start = {name: matrix.astype(np.float64) for name, matrix in matrices.items()}
    change = {name: np.zeros_like(matrix) for name, matrix in start.items()}
    pulls, loss = defaultdict(float), 0.0

    def rows_of(word):
        return pieces[word] if pieces else [word]

    for words, context in bags:
        for group in [words] if combine else [[word] for word in words]:
            vectors = [start["words"][rows_of(word)].mean(0) for word in group]
            hidden = np.sum(vectors, 0) if combine == "sum" else np.mean(vectors, 0)
            for name, row, label in decisions(context, negatives, paths):
                margin = label * hidden @ start[name][row]
                loss += np.logaddexp(0, -margin)
                step = rate * label * slope(margin)
                change[name][row] += step * hidden
                for word in group:
                    pulls[word] += step * start[name][row] / (len(group) if combine == "sum" else 1)
    for word, pull in pulls.items():
        for row in rows_of(word):
            change["words"][row] += pull * (1 if locks is None else locks[row])
    return loss, change
