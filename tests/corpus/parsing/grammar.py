"""Generated English sentences with their UD trees, on which the tests' parsers are trained and checked."""

import random
from dataclasses import dataclass

NOUNS = ["pilot", "river", "plane", "farmer", "garden", "teacher", "letter", "horse"]
ADJECTIVES = ["young", "small", "quiet", "green"]
VERBS = ["watch", "paint", "follow", "visit"]
PREPOSITIONS = ["near", "behind"]
MULTIWORD = {("can", "not"): "cannot", ("did", "n't"): "didn't"}


@dataclass(eq=False)
class Node:
    form: str
    lemma: str
    upos: str
    relation: str
    head: "Node | None" = None


@dataclass
class Tree:
    """A sentence: its text, its CoNLL-U, and each word's (form, lemma, UPOS, head, relation)."""

    text: str
    conllu: str
    words: list[tuple[str, str, str, int, str]]


def make_trees(count, seed):
    rng = random.Random(seed)
    return [_tree(_clause(rng)) for _ in range(count)]


def make_texts(count, seed=1):
    """`count` texts of three sentences."""
    trees = make_trees(3 * count, seed)
    return [" ".join(tree.text for tree in trees[start : start + 3]) for start in range(0, len(trees), 3)]


def _noun_phrase(rng, relation, head):
    name, article, adjective = rng.choice(NOUNS), rng.choice(["the", "a"]), rng.choice(ADJECTIVES)
    noun = Node(name, name, "NOUN", relation, head)
    modifiers = [Node(adjective, adjective, "ADJ", "amod", noun)] if rng.random() < 0.4 else []
    return [Node(article, article, "DET", "det", noun), *modifiers, noun]


def _clause(rng):
    lemma = rng.choice(VERBS)
    verb = Node(lemma, lemma, "VERB", "root")
    words = _noun_phrase(rng, "nsubj", verb)
    words[0].form = words[0].form.capitalize()
    if rng.random() < 0.4:
        auxiliary, negation = rng.choice(list(MULTIWORD))
        words.append(Node(auxiliary, auxiliary.replace("did", "do"), "AUX", "aux", verb))
        words.append(Node(negation, "not", "PART", "advmod", verb))
    else:
        verb.form += "ed"
    words += [verb, *_noun_phrase(rng, "obj", verb)]
    if rng.random() < 0.4:
        place, preposition = _noun_phrase(rng, "obl", verb), rng.choice(PREPOSITIONS)
        words += [Node(preposition, preposition, "ADP", "case", place[-1]), *place]
    return [*words, Node(".", ".", "PUNCT", "punct", verb)]


def _tree(nodes):
    words = [(n.form, n.lemma, n.upos, nodes.index(n.head) + 1 if n.head else 0, n.relation) for n in nodes]
    text = " ".join(node.form for node in nodes[:-1]) + "."
    for parts, written in MULTIWORD.items():
        text = text.replace(" ".join(parts), written)
    lines = [f"# text = {text}"]
    for number, (form, lemma, upos, head, relation) in enumerate(words, 1):
        if upos == "AUX":
            lines.append(f"{number}-{number + 1}\t{MULTIWORD[form, nodes[number].form]}" + "\t_" * 8)
        feats = {"NOUN": "Number=Sing", "PART": "Polarity=Neg"}.get(upos, "_")
        misc = "SpaceAfter=No" if number == len(words) - 1 else "_"
        lines.append(f"{number}\t{form}\t{lemma}\t{upos}\t{upos[:2]}\t{feats}\t{head}\t{relation}\t_\t{misc}")
    return Tree(text, "\n".join(lines) + "\n\n", words)
