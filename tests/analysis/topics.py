"""Documents in which each noun is used with the verbs of its own topic."""

import numpy as np

from syntactic_w2v import Corpus

TOPICS, NOUNS, VERBS = 6, 10, 8
SMALL = {"vector_size": 16, "epochs": 3, "context": "window(2)", "workers": 1}


def documents(path, seed, n_documents=60, moved=(), names=None):
    """Each document leans to a topic, so words are bursty. `moved` maps a noun to another topic."""
    random, lines, moved, names = np.random.default_rng(seed), [], dict(moved), names or {}
    for number in range(n_documents):
        lines.append(f"# newdoc id = d{number}\n# year = {1900 + number}")
        for topic in random.choice(TOPICS, 80, p=random.dirichlet(np.ones(TOPICS))):
            noun = f"n{topic}x{random.integers(NOUNS)}"
            first, last = (f"v{moved.get(noun, topic)}x{verb}" for verb in random.integers(VERBS, size=2))
            words = [names.get(word, word) for word in (first, noun, last)]
            lines += [f"{place}\t{word}\t_\t_\t_\t_\t_\t_\t_\t_" for place, word in enumerate(words, 1)] + [
                ""
            ]
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return Corpus.from_conllu(path)
