"""The kernels in plain NumPy and lists, written from their definitions."""

import numpy as np

from syntactic_w2v.corpus.fast.network import PLACES

SHIFT, LEFT, RIGHT, SWAP = range(4)


def rows_of(network, item_at):
    """`item_at(place)` is a row of attributes, or None."""
    ids = [
        0 if (item := item_at(place)) is None else item[column] for place, column, _, _ in network.features
    ]
    return [first + (id if 0 <= id < size else 1) for id, (_, _, first, size) in zip(ids, network.features)]  # noqa: B905


def hidden_of(network, rows):
    return np.maximum(network.rows[rows].astype(np.float64).sum(axis=0), 0)


def classes_of(network, number):
    return network.choices[network.choice_starts[number] : network.choice_starts[number + 1]]


def best(network, hidden, classes):
    return classes[np.argmax(network.outputs[classes] @ hidden)]


def label(network, items, supervision=None):
    """Label one sequence in place, and learn without dropout if there is a supervision."""
    for at, item in enumerate(items):
        classes = classes_of(network, item[1])
        rows = rows_of(network, dict(enumerate(items, 4 - at)).get)
        hidden = hidden_of(network, rows)
        item[0] = 2 + best(network, hidden, classes)
        if supervision is None or supervision.labels[at] not in classes:
            continue
        odds = np.exp(network.outputs[classes] @ hidden)
        errors = (classes == supervision.labels[at]) - odds / odds.sum()
        if errors.max() < 0.01:
            continue
        errors[abs(errors) < 0.0005] = 0
        gradient = errors @ network.outputs[classes] * (hidden > 0)
        network.outputs[classes] += supervision.output_rate * np.outer(errors, hidden)
        supervision.squares[rows] += gradient @ gradient
        network.rows[rows] += supervision.rate * np.outer(supervision.squares[rows] ** -0.5, gradient)


def parse(network, items):
    """The heads of one sentence. Its labels are left in `items`."""
    n = len(items)
    stack, buffer, heads, swaps = [], list(range(n)), [None] * n, 0
    dependents = {side: [[] for _ in range(n)] for side in "lr"}
    items[:, 0], items[:, 3:5] = 1, 2

    def word_at(name):
        word = dict(enumerate(stack[::-1] if name[0] == "s" else buffer)).get(int(name[1]))
        shift = {"-1": -1, "+1": 1}.get(name[-2:], 0)
        for step in name[2 : -2 if shift else None].split(".")[1:]:
            found = [] if word is None else dependents[step[0]][word][::-1][len(step) - 1 :]
            word = found[0] if found else word if shift else None
        return word + shift if word is not None and 0 <= word + shift < n else None

    def distance(first, last):
        if first is None or last is None:
            return 0
        return (
            1 if last <= first else 1 + last - first if last - first < 8 else 6 + int(np.log2(last - first))
        )

    def item_at(place):
        if PLACES[place] == "state":
            s0, s1, b0 = map(word_at, ["s0", "s1", "b0"])
            return [distance(s0, b0), distance(s1, s0), distance(b0, n), *[0] * items.shape[1]]
        return None if (word := word_at(PLACES[place])) is None else items[word]

    while buffer or len(stack) > 1:
        can_swap = stack and buffer and stack[-1] < buffer[0] and swaps < 4 * n
        moves = np.flatnonzero([bool(buffer), bool(stack and buffer), len(stack) > 1, bool(can_swap)])
        hidden = hidden_of(network, rows_of(network, item_at))
        move = best(network, hidden, moves)
        if move == SHIFT:
            stack.append(buffer.pop(0))
        elif move == SWAP:
            buffer.insert(1, stack.pop())
            swaps += 1
        else:
            word = stack.pop()
            head = heads[word] = buffer[0] if move == LEFT else stack[-1]
            items[word, 0] = 2 + best(network, hidden, classes_of(network, items[word, 1 + (word > head)]))
            items[head, 3 + (word > head)] += 1
            dependents["lr"[word > head]][head].append(word)
    return [n if head is None else head for head in heads]
