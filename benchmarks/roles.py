"""Scores the derived semantic roles against PropBank columns, and times them.

python -m benchmarks.roles en_ewt-up-dev.conllu [--spacy MODEL] [--time CORPUS]
"""

import argparse
import itertools
import time

import numpy as np

from benchmarks.measure import report
from syntactic_w2v import Corpus
from syntactic_w2v.corpus import open_corpus
from syntactic_w2v.corpus.batch import Batch
from syntactic_w2v.corpus.roles import Roles, semantic_roles
from syntactic_w2v.storage import read_lines

Arcs = dict[tuple[int, int], str]  # (argument, predicate) -> label

FUNCTION_WORDS = {"aux", "case", "cc", "compound", "conj", "cop", "det", "expl", "mark", "parataxis", "punct"}


def as_arcs(roles: Roles) -> Arcs:
    columns = (column.tolist() for column in roles[:3])
    return {(word, head): roles.names[label] for word, head, label in zip(*columns, strict=True)}


def direct_dependents(span: Batch) -> Arcs:
    """The baseline: every dependent but function words and conjuncts."""
    relations = [span.strings("relation")[i].partition(":")[0] for i in span.ids("relation")]
    heads = enumerate(span.head.tolist())
    return {(word, head): "" for word, head in heads if head >= 0 and relations[word] not in FUNCTION_WORDS}


def document_of_each_word(path: str) -> np.ndarray:
    document, documents = -1, []
    for _, line in read_lines(path):
        document += line.startswith("# newdoc")
        if line.partition("\t")[0].isdigit():
            documents.append(document)
    return np.array(documents)


def score(found: Arcs, gold: Arcs, counted: np.ndarray) -> dict[str, float]:
    """Over the arcs whose predicate is `counted`, whether or not PropBank calls that word a predicate."""
    found, gold = ({arc: label for arc, label in arcs.items() if counted[arc[1]]} for arcs in (found, gold))
    right = found.keys() & gold.keys()
    return {
        "gold_arcs": len(gold),
        "precision": round(len(right) / len(found), 4),
        "recall": round(len(right) / len(gold), 4),
        "f1": round(2 * len(right) / (len(found) + len(gold)), 4),
        "labelled_f1": round(2 * sum(found[arc] == gold[arc] for arc in right) / (len(found) + len(gold)), 4),
    }


def parsed_by_spacy(corpus: Corpus, model: str) -> Batch:
    """The same words and sentences, with the model's tags and ClearNLP trees."""
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(model, exclude=["ner"])
    sentences = ([word.form for word in sentence] for sentence in corpus)
    docs = (Doc(nlp.vocab, words, sent_starts=[i == 0 for i in range(len(words))]) for words in sentences)
    parsed = Corpus.from_docs(nlp.pipe(docs))
    assert parsed.n_words == corpus.n_words
    return parsed.span(0, len(parsed))


def scores(path: str, spacy_model: str | None) -> dict[str, dict[str, float]]:
    corpus = Corpus.from_conllu(path)
    span = corpus.span(0, len(corpus))
    gold = as_arcs(semantic_roles(span))
    rules = as_arcs(semantic_roles(span, propbank=False, enhanced=False))
    upos = np.where(span.has_roles, np.array(span.strings("upos"))[span.ids("upos")], "unannotated")
    lemma = np.array(span.strings("lemma"))[span.ids("lemma")]
    verb, even = upos == "VERB", document_of_each_word(path) % 2 == 0
    figures = {
        "direct dependents": score(direct_dependents(span), gold, verb),
        "rules": score(rules, gold, verb),
        "rules, development half (1st, 3rd, ... documents)": score(rules, gold, verb & even),
        "rules, held-out half (2nd, 4th, ... documents)": score(rules, gold, verb & ~even),
        "rules and enhanced dependencies": score(as_arcs(semantic_roles(span, propbank=False)), gold, verb),
        "rules, copulas": score(rules, gold, (upos == "AUX") & (lemma == "be")),
    }
    if spacy_model:
        parsed = as_arcs(semantic_roles(parsed_by_spacy(corpus, spacy_model)))
        figures["rules on spaCy's trees"] = score(parsed, gold, verb)
    return figures


def speed(path: str) -> dict[str, float]:
    """On one thread, best of three, with the time to read the columns from the store."""
    corpus = open_corpus(path)
    runs, seconds = list(itertools.pairwise(corpus.bounds(100_000).tolist())), []
    for _ in range(3):
        start = time.perf_counter()
        n_arcs = sum(len(semantic_roles(corpus.span(*run)).label) for run in runs)
        seconds.append(time.perf_counter() - start)
    return {
        "words": corpus.n_words,
        "arcs": n_arcs,
        "ns_per_word": round(min(seconds) / corpus.n_words * 1e9, 1),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("propbank", help="CoNLL-U with PropBank columns")
    parser.add_argument("--spacy", help="also score the trees of this spaCy model")
    parser.add_argument("--time", help="a corpus to time the rules on")
    arguments = parser.parse_args()
    timing = {"speed": speed(arguments.time)} if arguments.time else {}
    report({**scores(arguments.propbank, arguments.spacy), **timing})
