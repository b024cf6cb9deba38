"""Code as users write it, which `python dev.py lint` type-checks and nothing runs.

Each mistake has the error that mypy must find there. If it found none, the unused `ignore` would be an error.
"""

import io
from pathlib import Path

from syntactic_w2v import (
    PPMI,
    SVD,
    Arcs,
    Batch,
    BrownClusters,
    Corpus,
    GloVe,
    Pairs,
    SyntacticWord2Vec,
    embedding_matrix,
    evaluate_analogies,
    evaluate_similarity,
    export_vectors,
    register_context,
    run_study,
    show_pairs,
    train_recipe,
)
from syntactic_w2v.contexts import get_context
from syntactic_w2v.datasets import make_treebank


def itself(batch: Batch) -> Arcs:
    return Arcs([0], [0])


def documented_use() -> None:
    corpus = make_treebank(1000)
    Corpus.from_conllu("wikipedia/*.conllu.xz").save(Path("wiki.corpus"))
    for context in "deps", get_context("window") + get_context("deps"), register_context(itself):
        show_pairs(context, corpus[0])
    model = SyntacticWord2Vec(corpus, context=itself, vector_size=50, max_vocab_size=1e7, stop_words=["the"])
    SyntacticWord2Vec(corpus[:10], sg=0, workers=None, pretrained=model)
    SyntacticWord2Vec([["a", "b"]], min_count=1)
    SyntacticWord2Vec("wikipedia/", token="lemma", checkpoint=Path("run"))
    SyntacticWord2Vec([Path("a.conllu"), Path("b.conllu")])
    SyntacticWord2Vec(corpus_file="text.txt")
    SyntacticWord2Vec(pairs=[("a", "x"), ("b", "y", 2.5)])
    SyntacticWord2Vec(Pairs.from_corpus(corpus, "deps", min_count=2))
    model.build_vocab(corpus, update=True)
    model.train(epochs=model.epochs, total_examples=model.corpus_count)
    model.context, model.alpha = "head", 0.05
    model.save(io.BytesIO())
    model = SyntacticWord2Vec.load("deps.model", mmap="r")
    model.wv.most_similar("the", topn=3)
    for vectors in model, model.wv, PPMI(corpus, shift=5), SVD(corpus, window=2), train_recipe(corpus):
        evaluate_analogies(vectors, method="3CosMul")
        evaluate_similarity(vectors)
    GloVe(pairs="pairs.txt", vector_size=10).save("glove.model")
    BrownClusters(corpus, n_clusters=10).prefixes(4)
    embedding_matrix(model, ["a", "b"], unknown="zeros")
    export_vectors(model, "deps.vec")
    run_study(corpus, contexts=["deps", "window"], out="study")


def mistakes(corpus: Corpus, model: SyntacticWord2Vec) -> None:
    SyntacticWord2Vec(3.5)  # type: ignore[arg-type]
    SyntacticWord2Vec(corpus, context=42)  # type: ignore[arg-type]
    SyntacticWord2Vec([[1, 2, 3]])  # type: ignore[arg-type]
    SyntacticWord2Vec(corpus, size=100)  # type: ignore[call-arg]
    SyntacticWord2Vec(corpus, vector_size="100")  # type: ignore[arg-type]
    SyntacticWord2Vec(corpus, callbacks=[print])  # type: ignore[list-item]
    SyntacticWord2Vec(corpus, casing="turkish")  # type: ignore[arg-type]
    SyntacticWord2Vec(pairs=7)  # type: ignore[arg-type]
    SyntacticWord2Vec.load("model", mmap="w")  # type: ignore[arg-type]
    model.train(corpus, epochs=2.5)  # type: ignore[arg-type]
    model.save(io.StringIO())  # type: ignore[arg-type]
    model.losses.append("low")  # type: ignore[arg-type]
    PPMI(3.5)  # type: ignore[arg-type]
    SVD(corpus, context=42)  # type: ignore[arg-type]
    GloVe(corpus, min_cuont=2)  # type: ignore[call-arg]
    Pairs.from_corpus(corpus, keep_punct="yes")  # type: ignore[arg-type]
    Corpus.from_conllu("trees.conllu", on_error="ignore")  # type: ignore[arg-type]
    train_recipe(3.5)  # type: ignore[arg-type]
    run_study(3.5, out="study")  # type: ignore[arg-type]
    embedding_matrix(model, ["a"], unknown="zero")  # type: ignore[arg-type]
    evaluate_analogies(model, method="3cosfoo")  # type: ignore[arg-type]
    export_vectors(model, "vectors", target="torch")  # type: ignore[arg-type]
