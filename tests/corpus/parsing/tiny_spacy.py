"""A small real spaCy pipeline, trained on the sentences of `grammar`."""

import hashlib
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from tests.corpus.parsing import grammar
from tests.corpus.parsing.drafts import atomic_directory

_ENCODER = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 2,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": None,
}


def tiny_spacy_folder(cache):
    """The saved pipeline under `cache`, to pass as `model_dir`. One process trains it."""
    recipe = Path(__file__).read_text() + Path(grammar.__file__).read_text() + version("spacy")
    folder = Path(cache) / hashlib.sha256(recipe.encode()).hexdigest()[:12]
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            with atomic_directory(folder) as draft:
                _train().to_disk(draft)
    return folder


def _train():
    import spacy
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"min_action_freq": 1, "model": {"tok2vec": _ENCODER, "hidden_width": 32}})
    trees, examples = grammar.make_trees(120, seed=0), []
    for start in range(0, len(trees), 3):
        words, heads, deps = [], [], []
        for tree in trees[start : start + 3]:
            heads += [len(words) + (word[3] or number) - 1 for number, word in enumerate(tree.words, 1)]
            deps += [word[4] if word[3] else "ROOT" for word in tree.words]
            words += [word[0] for word in tree.words]
        examples.append(Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, heads=heads, deps=deps)))
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(5):
        for batch in spacy.util.minibatch(examples, 4):
            nlp.update(batch, sgd=optimizer)
    return nlp
