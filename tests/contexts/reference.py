"""The contexts in plain recursive Python, from their definitions.

Each gives one word's arcs as {(context position, label or None): weight}.
"""

from functools import partial

WEIGHTINGS = {
    "uniform": lambda distance, size: 1,
    "dynamic": lambda distance, size: (size - distance + 1) / size,
    "harmonic": lambda distance, size: 1 / distance,
}


class Tree:
    """A sentence. `kept` says which words the masks left; by default, all but punctuation."""

    def __init__(self, sentence, keep_punct=False, kept=None):
        self.words = list(sentence)
        self.present = [i for i, word in enumerate(sentence) if keep_punct or word.upos != "PUNCT"]
        self.kept = [i for i in self.present if kept is None or kept[i]]

    def head(self, i):
        return self.words[i].head - 1 if self.words[i].head else None

    def children(self, i):
        return [j for j in range(len(self.words)) if self.head(j) == i]

    def base(self, i):
        relation = self.words[i].relation
        return relation if relation.endswith(":poss") else relation.split(":")[0]

    def arcs(self, context):
        """{(word, context, label): weight} between the words that are present."""
        found = ((i, *arc, weight) for i in self.present for arc, weight in context(self, i).items())
        return {(i, j, label): weight for i, j, label, weight in found if j in self.present}


def plain(positions):
    return {(j, None): 1 for j in positions}


def ancestors(depth, tree, i):
    head = tree.head(i)
    return {} if depth == 0 or head is None else plain([head]) | ancestors(depth - 1, tree, head)


def descendants(depth, tree, i):
    found = {}
    for child in tree.children(i) if depth else []:
        found |= plain([child]) | descendants(depth - 1, tree, child)
    return found


def siblings(reach, tree, i):
    if tree.head(i) is None:
        return {}
    family = [j for j in tree.children(tree.head(i)) if j in tree.present]
    return plain(j for j in family if 0 < abs(family.index(j) - family.index(i)) <= reach)


def paths(depth, tree, i, came_from=None):
    steps = [(j, tree.words[j].relation) for j in tree.children(i)]
    steps += [] if tree.head(i) is None else [(tree.head(i), tree.words[i].relation + "I")]
    found = {}
    for j, step in steps if depth else []:
        if j != came_from:
            found |= {(j, step): 1} | {(k, f"{step}>{rest}"): 1 for k, rest in paths(depth - 1, tree, j, i)}
    return found


def neighbourhood(depth, tree, i):
    return plain(j for j, _ in paths(depth, tree, i))


def window(tree, i, size=5, weighting="dynamic", sides=(-1, 1), labelled=False):
    if i not in tree.kept:
        return {}
    offsets = {j: place - tree.kept.index(i) for place, j in enumerate(tree.kept)}
    return {
        (j, f"{offset:+}" if labelled else None): WEIGHTINGS[weighting](abs(offset), size)
        for j, offset in offsets.items()
        if any(0 < offset * side <= size for side in sides)
    }


def _marker(tree, i):
    """The preposition that is folded into a UD nominal's label."""
    cases = [j for j in tree.children(i) if tree.base(j) == "case" and j in tree.present]
    return cases[0] if cases and tree.base(i) in ("nmod", "obl") else None


def _collapsed_edge(tree, i):
    head, relation = tree.head(i), tree.words[i].relation
    has_object = any(tree.base(j) == "pobj" for j in tree.children(i))
    if head is None or relation == "prep" or (relation == "agent" and has_object) or _marker(tree, head) == i:
        return None, None
    if relation == "pobj":
        return tree.head(head), f"{tree.words[head].relation}:{tree.words[head].form.lower()}"
    marker = _marker(tree, i)
    return head, relation if marker is None else f"{relation}:{tree.words[marker].form.lower()}"


def deps(tree, i):
    edges = {j: _collapsed_edge(tree, j) for j in range(len(tree.words))}
    found = {(j, label): 1 for j, (head, label) in edges.items() if head == i}
    return found if edges[i][0] is None else found | {(edges[i][0], edges[i][1] + "I"): 1}


def union(*terms):
    """Each term is a context, or a weight and a context."""

    def context(tree, i):
        found = {}
        for scale, term in (term if isinstance(term, tuple) else (1, term) for term in terms):
            for arc, weight in term(tree, i).items():
                found[arc] = max(found.get(arc, 0), scale * weight)
        return found

    return context


def where(term, test):
    """The arcs for which `test(word, context)` holds."""
    return lambda tree, i: {
        arc: weight for arc, weight in term(tree, i).items() if test(tree.words[i], tree.words[arc[0]])
    }


head, dep1, dep2 = partial(ancestors, 1), partial(descendants, 1), partial(descendants, 2)
sib1, sib2 = partial(siblings, 1), partial(siblings, 2)

CONTEXTS = {
    "window": window,
    "window(2, uniform)": partial(window, size=2, weighting="uniform"),
    "window(11, harmonic)": partial(window, size=11, weighting="harmonic"),
    "leftwindow(3)": partial(window, size=3, sides=[-1]),
    "rightwindow": partial(window, sides=[1]),
    "leftwindow.inverted()": partial(window, sides=[1]),
    "positional(2)": partial(window, size=2, labelled=True),
    "positional.unlabelled()": window,
    "head": head,
    "dep1": dep1,
    "dep2": dep2,
    "dep2h": union(dep2, head),
    "dep2h.inverted()": union(partial(ancestors, 2), dep1),
    "sib1": sib1,
    "sib2": sib2,
    "allsib": partial(siblings, 99),
    "sib1dep1": union(sib1, dep1),
    "sib1dep2": union(sib1, dep2),
    "sib2dep1": union(sib2, dep1),
    "ancestors(3)": partial(ancestors, 3),
    "descendants(7)": partial(descendants, 7),
    "tree(1)": union(head, dep1),
    "tree(2)": partial(neighbourhood, 2),
    "tree(4)": partial(neighbourhood, 4),
    "tree(3).labelled()": partial(paths, 3),
    "(head + dep1).labelled()": partial(paths, 1),
    "deps": deps,
    "deps.inverted()": deps,
    "window + dep2h": union(window, dep2, head),
    "dep1 + dep2 + dep1": dep2,
    "0.5 * window(3) + 0.25 * dep2 + 2.5 * head": union(
        (0.5, partial(window, size=3)), (0.25, dep2), (2.5, head)
    ),
    "sib1 + 2 * deps + (head + dep1).labelled()": union(sib1, (2, deps), partial(paths, 1)),
    "dep1.only(relation=[nsubj, obj])": where(
        dep1, lambda _, c: c.relation in ("nsubj", "nsubj:pass", "obj")
    ),
    "head.without(relation=det)": where(head, lambda w, _: w.relation != "det"),
    "window.only(upos=NOUN, word_upos=VERB)": where(
        window, lambda w, c: (w.upos, c.upos) == ("VERB", "NOUN")
    ),
    "dep1.only(upos=NOUN).inverted()": where(head, lambda w, _: w.upos == "NOUN"),
}
