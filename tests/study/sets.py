"""Analogies and similarities in the words of the synthetic treebank."""

from itertools import combinations, permutations

from syntactic_w2v.datasets.lexicon import COUNTRIES, TOPICS


def _questions(pairs):
    return [(*first, *second) for first, second in permutations(pairs, 2)]


_NOUNS = [
    (noun.singular.form, number, function)
    for number, topic in enumerate(TOPICS[:6])
    for function, nouns in topic.nouns.items()
    for noun in nouns[:1]
]

ANALOGIES = {
    "capital": _questions([(each.name.form, each.capital.form) for each in COUNTRIES]),
    "workplace": _questions(
        [(topic.nouns["person"][0].singular.form, topic.nouns["place"][0].singular.form) for topic in TOPICS]
    ),
    "number": _questions(
        [(noun.singular.form, noun.plural.form) for topic in TOPICS for noun in topic.nouns["thing"][:1]]
    ),
}
GROUPS = {"meaning": ["capital", "workplace"], "form": ["number"]}
SAME_TOPIC = [(a[0], b[0], float(a[1] == b[1])) for a, b in combinations(_NOUNS, 2)]
SAME_FUNCTION = [(a[0], b[0], float(a[2] == b[2])) for a, b in combinations(_NOUNS, 2)]

SETS = {
    "analogies": ANALOGIES,
    "groups": GROUPS,
    "similarity": {"topic": SAME_TOPIC, "function": SAME_FUNCTION},
}
QUICK = SETS | {
    "vector_size": 16,
    "workers": 1,
    "report": False,
    "analyses": False,
    "probes": False,
    "ensemble_size": 1,
}
