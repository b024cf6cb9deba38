"""A made-up language with all that a parser must learn, whose right analyses are known by construction."""

import random
from typing import NamedTuple

NOUNS = ["bak", "dum", "fil", "gor", "hesp", "jun", "kal", "lom", "nib", "prat", "жук", "猫"]
VERBS = ["tir", "vos", "wem", "zul"]


class Row(NamedTuple):
    name: str
    form: str
    lemma: str
    upos: str
    feats: str
    head: str
    relation: str


def noun(rng, nouns, name, head, relation):
    lemma = rng.choice(nouns)
    plural = rng.random() < 0.5
    return Row(
        name, lemma + "en" * plural, lemma, "NOUN", f"Number={'Plur' if plural else 'Sing'}", head, relation
    )


def tokens(rng, nouns):
    """Each token of a sentence, as its text and its words."""
    verb = rng.choice(VERBS)
    subject = noun(rng, nouns, "subject", "verb", "nsubj")
    if rng.random() < 0.2:  # A word with a space, and one with a full stop.
        subject = Row("subject", *[rng.choice(["San Pol", "St."])] * 2, "PROPN", "_", "verb", "nsubj")
    found = [[subject._replace(form=subject.form[0].upper() + subject.form[1:])]]
    found.append([Row("verb", verb + "at", verb, "VERB", "Tense=Past", "", "root")])
    if rng.random() < 0.4:  # A multiword token that is its words end to end.
        found[-1].append(Row("object", "lo", "el", "PRON", "_", "verb", "obj"))
    elif rng.random() < 0.6:  # And one that is not.
        words = [
            Row("case", "de", "de", "ADP", "_", "place", "case"),
            Row("det", "le", "le", "DET", "_", "place", "det"),
        ]
        found += [words, [noun(rng, nouns, "place", "verb", "obl")]]
    if rng.random() < 0.4:  # Its arc crosses the root's.
        found.append([Row("late", "maxi", "maxi", "ADJ", "_", "subject", "amod")])
    found.append([Row("stop", *[rng.choice(".!")] * 2, "PUNCT", "_", "verb", "punct")])
    return [
        ("du" if words[0].form == "de" else "".join(word.form for word in words), words) for words in found
    ]


def treebank(n_paragraphs, seed=0, nouns=NOUNS):
    """CoNLL-U in which each paragraph is a document, and the paragraphs' text."""
    rng, lines, texts = random.Random(seed), [], []
    for paragraph in range(n_paragraphs):
        lines.append(f"# newdoc id = {paragraph + 1}")
        text = ""
        for _ in range(rng.randint(1, 4)):
            sentence = tokens(rng, nouns)
            rows = (row for _, words in sentence for row in words)
            numbers = {"": 0} | {row.name: number for number, row in enumerate(rows, 1)}
            for position, (form, words) in enumerate(sentence):
                is_tight = position == len(sentence) - 2
                misc, text = "SpaceAfter=No" if is_tight else "_", text + form + " " * (not is_tight)
                if len(words) > 1:
                    lines.append(
                        f"{numbers[words[0].name]}-{numbers[words[-1].name]}\t{form}"
                        + "\t_" * 7
                        + f"\t{misc}"
                    )
                for row in words:
                    fields = (
                        numbers[row.name],
                        row.form,
                        row.lemma,
                        row.upos,
                        "_",
                        row.feats,
                        numbers[row.head],
                    )
                    lines.append(
                        "\t".join(map(str, [*fields, row.relation, "_", "_" if len(words) > 1 else misc]))
                    )
            lines.append("")
        texts.append(text.strip())
    return "\n".join(lines) + "\n", texts
