"""Small treebanks, written by hand or at random."""

import random

from syntactic_w2v import Corpus

RELATIONS = ["nsubj", "nsubj:pass", "obj", "det", "nmod", "nmod:poss", "obl", "obl:tmod", "case", "case"]
RELATIONS += ["prep", "pobj", "agent"]
TAGS = ["NOUN", "NOUN", "VERB", "VERB", "ADP", "ADJ", "PUNCT"]

CLEARNLP = """
    The DET 3 det, young ADJ 3 amod, pilot NOUN 4 nsubj, wants VERB 0 ROOT, to PART 6 aux, land VERB 4 xcomp,
    her PRON 9 poss, small ADJ 9 amod, plane NOUN 6 dobj, near ADP 6 prep, a DET 12 det, river NOUN 10 pobj,
    today NOUN 6 npadvmod, . PUNCT 4 punct
"""


def conllu(sentence):
    """CoNLL-U for "form UPOS head relation [feats], ...". An item such as "3-4 du" is a multiword token."""
    lines, number = [], 0
    for form, *fields in map(str.split, sentence.split(", ")):
        if len(fields) == 1:
            lines.append("\t".join([form, *fields, *"_" * 8]))
            continue
        number += 1
        upos, head, relation, feats = [*fields, "_"][:4]
        lemma = form.lower().removesuffix("s") or form
        lines.append("\t".join([str(number), form, lemma, upos, "_", feats, head, relation, "_", "_"]))
    return "\n".join(lines) + "\n\n"


def treebank(folder, *sentences):
    path = folder / "treebank.conllu"
    path.write_text("".join(map(conllu, sentences)))
    return Corpus.from_conllu(path)


def random_sentences(count, seed, forms=None):
    """Any shape of tree, crossing edges and punctuation with dependents too. Without `forms`, all words differ."""
    rng = random.Random(seed)
    for _ in range(count):
        order = list(range(1, rng.randint(1, 14) + 1))
        rng.shuffle(order)
        heads, reach = {order[0]: 0}, rng.choice([1, 3, 14])
        for place, word in enumerate(order[1:], 1):
            heads[word] = rng.choice(order[:place][:: rng.choice([1, -1])][:reach])
        yield ", ".join(
            f"{rng.choice(forms) if forms else f'w{word - 1}'} {rng.choice(TAGS)} {head} "
            f"{rng.choice(RELATIONS) if head else 'root'}"
            for word, head in sorted(heads.items())
        )
