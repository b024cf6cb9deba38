"""Each context of a study, drawn as arcs over one sentence."""

from collections.abc import Sequence
from typing import Any

from ...contexts import show_pairs
from ...corpus import Corpus, Sentence
from ...pairs import KEY_OPTIONS
from ..variants import Variant

_SENTENCES_READ, _LENGTH, _MOST_WORDS, _MOST_CONTEXTS = 500, 12, 40, 40


def _choose_sentence(corpus: Corpus) -> Sentence:
    """An early sentence that is short enough to draw, made of words, and if possible with two verbs."""

    def awkwardness(sentence: Sentence) -> int:
        verbs = sum(word.upos == "VERB" for word in sentence)
        symbols = sum(not word.form.isalpha() for word in sentence)
        return abs(len(sentence) - _LENGTH) + 2 * symbols - 2 * min(verbs, 2)

    return min(corpus[:_SENTENCES_READ], key=awkwardness)


def draw_contexts(corpus: Corpus, variants: Sequence[Variant]) -> dict[str, Any]:
    """For each context, a picture of all its arcs, and one of each word's. A long sentence gets none."""
    sentence = _choose_sentence(corpus)
    contexts = list({str(variant.context): variant for variant in variants}.values())[:_MOST_CONTEXTS]
    if len(sentence) > _MOST_WORDS:
        contexts = []
    pictures = []
    for variant in contexts:
        options = {name: value for name, value in variant.options.items() if name in KEY_OPTIONS}
        shown = show_pairs(variant.context, sentence, **options)
        pictures.append(
            {"all": shown.to_svg(), "words": [shown.to_svg(word) for word in range(len(sentence))]}
        )
    # A word's picture grows with its arcs, so this is the word that has arcs in the most contexts.
    sizes = [[len(picture) for picture in each["words"]] for each in pictures]
    busiest = max(
        range(len(sentence)),
        key=lambda word: (sum(each[word] > min(each) for each in sizes), sum(each[word] for each in sizes)),
    )
    return {"words": [word.form for word in sentence], "first": busiest, "pictures": pictures}
