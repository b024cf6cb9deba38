"""What each relation, tag, feature and lemma of a corpus means to the rules."""

import threading
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import english
from ._words import Label, Relation, Trait

# Universal Dependencies 2 and 1, and ClearNLP. A subtype that is not listed counts as its main type.
_RELATIONS = {
    Relation.SUBJECT: "nsubj csubj",
    Relation.PASSIVE_SUBJECT: "nsubj:pass csubj:pass nsubjpass csubjpass",
    Relation.OUTER_SUBJECT: "nsubj:outer csubj:outer",
    Relation.OBJECT: "obj dobj",
    Relation.RECIPIENT: "iobj dative",
    Relation.ATTRIBUTE: "attr acomp",
    Relation.AGENT: "obl:agent nmod:agent agent",
    Relation.OBLIQUE: "obl npadvmod npmod",
    Relation.TIME: "obl:tmod",
    Relation.PREPOSITION: "prep",
    Relation.PREPOSITION_OBJECT: "pobj",
    Relation.PREPOSITION_CLAUSE: "pcomp",
    Relation.NOUN_MODIFIER: "nmod",
    Relation.POSSESSOR: "nmod:poss det:poss poss",
    Relation.ADVERB: "advmod",
    Relation.NEGATION: "neg advmod:neg",
    Relation.DISCOURSE: "discourse vocative intj",
    Relation.OPEN_COMPLEMENT: "xcomp oprd",
    Relation.CLOSED_COMPLEMENT: "ccomp",
    Relation.ADVERBIAL_CLAUSE: "advcl",
    Relation.NOUN_CLAUSE: "acl",
    Relation.RELATIVE_CLAUSE: "acl:relcl relcl",
    Relation.ATTRIBUTIVE: "amod",
    Relation.CONJUNCT: "conj",
    Relation.PARATAXIS: "parataxis",
    Relation.AUXILIARY: "aux",
    Relation.PASSIVE_AUXILIARY: "aux:pass auxpass",
    Relation.COPULA: "cop",
    Relation.MARKER: "mark case",
    Relation.EXPLETIVE: "expl",
    Relation.FUNCTIONAL: "cc fixed flat goeswith mwe name punct reparandum",
    Relation.OTHER: """
        appos clf compound dep det dislocated foreign list meta nummod orphan preconj predet prt quantmod remnant
        root
    """,
}
_UPOS = {
    Trait.VERBAL: "VERB AUX",
    Trait.ADJECTIVAL: "ADJ",
    Trait.ADPOSITION: "ADP",
    Trait.NOMINAL: "NOUN NUM PRON PROPN",
    Trait.SYMBOL: "PUNCT SYM",
}
_PENN_CLASSES = {  # For a corpus without UPOS.
    Trait.VERBAL: "VB VBD VBG VBN VBP VBZ MD",
    Trait.ADJECTIVAL: "JJ JJR JJS",
    Trait.ADPOSITION: "IN",
    Trait.NOMINAL: "NN NNS NNP NNPS CD PRP PRP$ WP",
    Trait.SYMBOL: ". , : `` '' -LRB- -RRB- HYPH NFP SYM $",
}
_PENN_TAGS = {
    Trait.FINITE: "VBD VBP VBZ MD",
    Trait.INFINITIVE: "VB",
    Trait.GERUND: "VBG",
    Trait.PAST_PARTICIPLE: "VBN",
    Trait.MODAL: "MD",
    Trait.WH: "WDT WP WP$ WRB",
}
_FEATURES = {
    Trait.FINITE: "VerbForm=Fin",
    Trait.INFINITIVE: "VerbForm=Inf",
    Trait.GERUND: "VerbForm=Ger",
    Trait.PASSIVE: "Voice=Pass",
    Trait.MODAL: "VerbType=Mod",
    Trait.NEGATIVE: "Polarity=Neg",
    Trait.WH: "PronType=Rel",
}


def _by_name(classes: Mapping[Any, str]) -> dict[str, int]:
    meanings: dict[str, int] = {}
    for key, names in classes.items():
        for name in names.split():
            meanings[name] = meanings.get(name, 0) | int(key)
    return meanings


_relations, _upos = _by_name(_RELATIONS), _by_name(_UPOS)
_classes, _tags, _features = _by_name(_PENN_CLASSES), _by_name(_PENN_TAGS), _by_name(_FEATURES)
_senses = _by_name({label * Trait.SENSE: lemmas for label, lemmas in english.SENSES.items()})
_years = dict.fromkeys(map(str, range(1000, 2100)), Label.ARGM_TMP * Trait.SENSE)
_traits = _by_name(english.TRAITS)
_lemmas = _years | {lemma: _traits.get(lemma, 0) | _senses.get(lemma, 0) for lemma in _traits | _senses}


def _relation(name: str) -> int:
    main, *subtypes = name.lower().split(":")
    return _relations.get(":".join([main, *subtypes[:1]]), _relations.get(main, Relation.OTHER))


def check_relations(names: list[str]) -> None:
    """Refuse a scheme that the rules do not know, in which they would find a few roles by accident."""
    kinds = dict.fromkeys(name.lower().partition(":")[0] for name in names)
    unknown = [kind for kind in kinds if kind not in _relations]
    if 2 * len(unknown) > len(kinds):
        raise ValueError(
            "Semantic roles need Universal Dependencies or ClearNLP relations, but this corpus has "
            f"{', '.join(map(repr, unknown[:5]))}. Parse it with Stanza, or use a context other than roles."
        )


def _feature_traits(feats: str) -> int:
    pairs = (feature.partition("=") for feature in feats.split("|"))
    features = {f"{name}={value}" for name, _, values in pairs for value in values.split(",")}
    traits = sum(_features.get(feature, 0) for feature in features)
    return traits | (Trait.PAST_PARTICIPLE if {"VerbForm=Part", "Tense=Past"} <= features else 0)


_MEANING: dict[str, Callable[[str], int]] = {
    "relation": _relation,
    "enhanced": _relation,
    "upos": lambda tag: _upos.get(tag.upper(), 0),
    "word class": lambda tag: _classes.get(tag, 0),
    "xpos": lambda tag: _tags.get(tag, 0),
    "feats": _feature_traits,
    "lemma": lambda lemma: _lemmas.get(lemma.lower(), 0),
}
_recent: deque[tuple[str, list[str], NDArray[np.uint32]]] = deque(maxlen=2 * len(_MEANING))
_lock = threading.Lock()


def meanings(column: str, strings: list[str]) -> NDArray[np.uint32]:
    """The `Relation` or the `Trait`s of each string. Remembered, as a corpus may have millions of lemmas."""
    with _lock:
        for known_column, known_strings, table in _recent:
            if known_column == column and known_strings is strings:
                return table
        table = np.fromiter(map(_MEANING[column], strings), np.uint32, len(strings))
        _recent.append((column, strings, table))
        return table
