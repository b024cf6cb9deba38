"""CoNLL-U written for these tests, with spaces for tabs and ~ for a space inside a field."""

import random

from syntactic_w2v.corpus import Corpus
from syntactic_w2v.corpus.parts import compile_bytes


def from_conllu_bytes(chunks):
    return Corpus(compile_bytes(chunks))


def conllu(text):
    lines = [line.strip() for line in text.strip().splitlines()]
    rows = [line if line.startswith("#") else "\t".join(line.split()).replace("~", " ") for line in lines]
    return "\n".join(rows) + "\n\n"


def tree(*heads, form="w"):
    """One sentence with these heads."""
    return "".join(f"{n}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for n, head in enumerate(heads, 1)) + "\n"


# Everything that a corpus keeps, as to_conllu spells it.
RICH = conllu("""
    # newdoc id = first
    1 Léa Léa PROPN NNP Number=Sing 2 nsubj 2:nsubj|4:nsubj:xsubj _ _ ARG0 ARG0
    2 veut vouloir VERB VBZ _ 0 root 0:root _ want.01 V _
    3 tout _ PRON _ _ 4 obj 4:obj _ _ _ ARG1
    4 voir voir VERB VB _ 2 xcomp 2:xcomp _ see.01 ARG1 V

    0.1 va aller VERB _ _ _ _ 0:root _
    1-2 Au _ _ _ _ _ _ _ _
    1 À à ADP _ _ 3 case 3:case _
    2 le le DET _ _ 3 det 3:det _
    3 marché marché NOUN _ _ 0 root 0.1:obl:à _
    3.1 _ _ _ _ _ _ _ 3:dep _

    # newdoc
    1 10~000 10~000 NUM _ _ 0 root _ _
    2 # # SYM _ _ 1 dep _ _
    3 _ _ SYM _ _ 1 dep _ _
""")


def random_treebank(n_sentences, seed=0):
    """Random trees over a long-tailed vocabulary, with RICH among them now and then."""
    rng, sentences = random.Random(seed), []
    for _ in range(n_sentences):
        order = rng.sample(range(1, (n := rng.randint(1, 12)) + 1), n)
        heads = {word: rng.choice(order[:i]) if i else 0 for i, word in enumerate(order)}
        lines = [
            f"{word}\tw{int(rng.paretovariate(0.4))}\tl{rng.randrange(9)}\tT{rng.randrange(4)}\t_\t_\t"
            f"{heads[word]}\tr{rng.randrange(5)}\t_\t_\n"
            for word in range(1, n + 1)
        ]
        sentences.append("".join(lines) + "\n" + (RICH if rng.random() < 0.1 else ""))
    return "".join(sentences)


def forms(sentences):
    return [[word.form for word in sentence] for sentence in sentences]
