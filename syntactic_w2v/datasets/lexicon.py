"""The words of the synthetic treebank.

Each noun has a topic (a row of `TOPICS`) and a function (a column). The nouns of a sentence share its topic,
while adjectives, prepositions and most verbs select a function. So a window, which sees the other nouns,
learns topics, and a word's head and dependents teach its function.
"""

from typing import NamedTuple


class WordForm(NamedTuple):
    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str = "_"


class Noun(NamedTuple):
    singular: WordForm
    plural: WordForm
    gender: str | None


class Verb(NamedTuple):
    base: WordForm
    third_person: WordForm
    present: WordForm
    past: WordForm
    gerund: WordForm
    participle: WordForm


class Topic(NamedTuple):
    nouns: dict[str, list[Noun]]  # By function.
    verb: Verb  # What its people do to its things.


class Country(NamedTuple):
    name: WordForm
    capital: WordForm
    adjective: WordForm


_MASCULINE = ["king", "prince", "man", "boy", "father", "brother"]
_FEMININE = ["queen", "princess", "woman", "girl", "mother", "sister"]
_GENDERS = dict.fromkeys(_MASCULINE, "Masc") | dict.fromkeys(_FEMININE, "Fem")


def _words(forms: str, upos: str, xpos: str, feats: str = "_") -> list[WordForm]:
    return [WordForm(form, form, upos, xpos, feats) for form in forms.split()]


def _with_s(stem: str) -> str:
    if stem.endswith("y") and stem[-2] not in "aeiou":
        return stem[:-1] + "ies"
    return stem + ("es" if stem.endswith(("s", "x", "ch", "sh", "go")) else "s")


def _noun(entry: str) -> Noun:
    """From ``singular`` or ``singular/plural``."""
    lemma, _, plural = entry.partition("/")
    return Noun(
        WordForm(lemma, lemma, "NOUN", "NN", "Number=Sing"),
        WordForm(plural or _with_s(lemma), lemma, "NOUN", "NNS", "Number=Plur"),
        _GENDERS.get(lemma),
    )


def _verb(entry: str) -> Verb:
    """From ``base``, ``base/past`` or ``base/past/participle``."""
    lemma, *irregular = entry.split("/")
    stem = lemma if lemma.endswith("ee") else lemma.removesuffix("e")
    pasts = irregular or [stem + "ed"]
    return Verb(
        WordForm(lemma, lemma, "VERB", "VB", "VerbForm=Inf"),
        WordForm(_with_s(lemma), lemma, "VERB", "VBZ", "Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"),
        WordForm(lemma, lemma, "VERB", "VBP", "Tense=Pres|VerbForm=Fin"),
        WordForm(pasts[0], lemma, "VERB", "VBD", "Tense=Past|VerbForm=Fin"),
        WordForm(stem + "ing", lemma, "VERB", "VBG", "Tense=Pres|VerbForm=Part"),
        WordForm(pasts[-1], lemma, "VERB", "VBN", "Tense=Past|VerbForm=Part"),
    )


def _verbs(entries: str) -> list[Verb]:
    return [_verb(entry) for entry in entries.split()]


def _topic(row: str) -> Topic:
    *columns, verb = row.split("|")
    nouns = [[_noun(entry) for entry in column.split()] for column in columns]
    return Topic(dict(zip(FUNCTIONS, nouns, strict=True)), _verb(verb.strip()))


def _country(entry: str) -> Country:
    name, capital, adjective = entry.split("/")
    return Country(
        *_words(f"{name} {capital}", "PROPN", "NNP", "Number=Sing"), *_words(adjective, "ADJ", "JJ")
    )


FUNCTIONS = ("person", "thing", "place", "event")

TOPICS = [
    _topic(row)
    for row in (
        "pilot passenger | plane glider helicopter | airport hangar | flight takeoff | fly/flew/flown",
        "doctor nurse | scalpel bandage syringe | hospital clinic | operation checkup | sterilize",
        "chef waiter | onion melon banana | kitchen restaurant | dinner banquet | eat/ate/eaten",
        "singer violinist | violin piano guitar | theater studio | concert rehearsal | play",
        "farmer shepherd | cow goat horse | farm barn | harvest auction | feed/fed",
        "sailor captain | boat anchor rope | harbor dock | voyage regatta | haul",
        "teacher student | book essay notebook | school library | lesson exam | write/wrote/written",
        "judge lawyer | contract warrant affidavit | courtroom prison | trial hearing | sign",
        "chemist engineer | machine computer bottle | laboratory factory | experiment seminar | test",
        "king queen prince princess | crown throne | castle palace | coronation parade | inherit",
        "father mother brother sister | dog cat car | house garden | birthday wedding | wash",
        "man/men woman/women boy girl | kite ball bicycle | park beach | picnic holiday | borrow",
    )
]

COUNTRIES = [
    _country(entry)
    for entry in (
        "France/Paris/French",
        "Italy/Rome/Italian",
        "Germany/Berlin/German",
        "Spain/Madrid/Spanish",
        "England/London/English",
        "Greece/Athens/Greek",
        "Japan/Tokyo/Japanese",
        "Egypt/Cairo/Egyptian",
    )
]

ADJECTIVES = {
    "person": _words("young cheerful calm", "ADJ", "JJ"),
    "thing": _words("small heavy cheap", "ADJ", "JJ"),
    "place": _words("crowded quiet distant", "ADJ", "JJ"),
    "event": _words("long annual brief", "ADJ", "JJ"),
}
PREPOSITIONS = {
    "person": _words("with", "ADP", "IN"),
    "place": _words("at near inside", "ADP", "IN"),
    "event": _words("during after before", "ADP", "IN"),
}
# By the function of their object.
TRANSITIVE_VERBS = {
    "person": _verbs("thank meet/met pay/paid"),
    "thing": _verbs("sell/sold move hide/hid/hidden take/took/taken find/found"),
    "place": _verbs("visit leave/left see/saw/seen"),
    "event": _verbs("attend describe"),
}
INTRANSITIVE_VERBS = _verbs("walk work dance sleep/slept sing/sang/sung")
MOTION_VERBS = _verbs("go/went/gone return")
GIVING_VERBS = _verbs("give/gave/given show/showed/shown")
SAYING_VERBS = _verbs("say/said think/thought know/knew/known")
SUBJECT_CONTROL_VERBS = _verbs("want hope try/tried")
OBJECT_CONTROL_VERBS = _verbs("ask persuade")

ADVERBS = _words("calmly cheerfully quietly often", "ADV", "RB")
DAYS = _words("today yesterday", "NOUN", "NN", "Number=Sing")
NUMBERS = _words("two three", "NUM", "CD", "NumType=Card")
MODALS = _words("will can must", "AUX", "MD", "VerbForm=Fin")
SUBORDINATORS = _words("because while although", "SCONJ", "IN")
PRONOUNS = dict(zip(["Masc", "Fem"], _words("he she", "PRON", "PRP", "PronType=Prs"), strict=True))
POSSESSIVES = dict(zip(["Masc", "Fem"], _words("his her", "PRON", "PRP$", "Poss=Yes"), strict=True))
THE, A = _words("the a", "DET", "DT", "PronType=Art")
BY, FROM, IN, OF, TO = _words("by from in of to", "ADP", "IN")
COMMA, PERIOD = WordForm(",", ",", "PUNCT", ","), WordForm(".", ".", "PUNCT", ".")
AND = WordForm("and", "and", "CCONJ", "CC")
INFINITIVE_TO = WordForm("to", "to", "PART", "TO")
NOT = WordForm("not", "not", "PART", "RB", "Polarity=Neg")
THAT = WordForm("that", "that", "SCONJ", "IN")
WHO = WordForm("who", "who", "PRON", "WP", "PronType=Rel")
CAPITAL = _noun("capital").singular
# By whether the subject is plural.
IS = [WordForm("is", "be", "AUX", "VBZ", "VerbForm=Fin"), WordForm("are", "be", "AUX", "VBP", "VerbForm=Fin")]
WAS = [WordForm(form, "be", "AUX", "VBD", "Tense=Past|VerbForm=Fin") for form in ("was", "were")]
