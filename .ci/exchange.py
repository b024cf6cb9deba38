"""Checks that what one system saves opens on another.

    python .ci/exchange.py write FOLDER     on the first system
    python .ci/exchange.py read FOLDER      on the second
    python .ci/exchange.py compare A B      on either

`write` saves one thing of every format, with what that thing says. `read` opens each, and fails if it says
anything else. `compare` lists what differs between the folders that two systems wrote.
"""

import json
import pickle
import shutil
import sys
import tempfile
import warnings
from contextlib import chdir, suppress
from pathlib import Path

from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec

import syntactic_w2v as sw
from syntactic_w2v.datasets import make_treebank
from syntactic_w2v.evaluation import AnalogyResult, load_analogies
from syntactic_w2v.study import Study
from syntactic_w2v.vectors.reading import read_vectors

SMALL = {"vector_size": 20, "epochs": 3, "workers": 2}
TEXTS = [f"The pilot from Łódź flies plane {number}. 東京 is far." for number in range(60)]
ANALOGIES = {"royal": [("man", "king", "woman", "queen"), ("woman", "queen", "man", "king")]}
EXPORTS = ["txt", "txt.gz", "bin", "npz", "parquet", "safetensors"]
SAYS = "says.json"


class Stopped(Exception):
    pass


class StopAfterAnEpoch(CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if len(model.losses) == 1:
            raise Stopped


def stopping(texts):
    yield from texts
    raise Stopped


def parse(texts, out):
    return sw.Corpus.from_text(
        texts, pipeline=sw.FastParser.load("parser"), out=out, shard_size=300, workers=1
    )


def of_corpus(corpus):
    words = [[[word.form, word.lemma, word.head] for word in sentence] for sentence in corpus]
    return [corpus.fingerprint, words, corpus.documents.to_dict("list")]


def of_vectors(vectors):
    return [list(vectors.index_to_key), vectors.vectors.tolist()]


def of_model(model):
    return of_vectors(model.wv)


def of_table(result):
    return result.to_pandas().to_json(double_precision=8)


def of_ppmi(model):
    return [model.index_to_key, model.contexts, model.vectors.toarray().tolist()]


def of_study(study):
    return [study.to_dict(), [of_model(study.model(name)) for name in study.names]]


def resumed_training(name):
    return sw.SyntacticWord2Vec("corpus", checkpoint=name, **SMALL)


def read_answers(name):
    return AnalogyResult.from_dict(json.loads(Path(name).read_bytes()), load_analogies(ANALOGIES))


# For each file: how to open it, and what the thing in it says.
KINDS = {
    "corpus": (sw.Corpus.load, of_corpus),
    "parser": (sw.FastParser.load, lambda parser: parser.parse(TEXTS).block.arrays["head"].tolist()),
    "parsed": (lambda name: parse(TEXTS, name), of_corpus),
    "half-parsed": (lambda name: parse(TEXTS, name), of_corpus),
    **dict.fromkeys(["skip-gram", "cbow", "subwords"], (sw.SyntacticWord2Vec.load, of_model)),
    "checkpoint": (resumed_training, lambda model: [model.wv.index_to_key, model.pairs_trained]),
    "pickle": (lambda name: pickle.loads(Path(name).read_bytes()), of_model),
    "ppmi": (sw.PPMI.load, of_ppmi),
    "svd": (sw.SVD.load, of_model),
    "glove": (sw.GloVe.load, of_model),
    "brown": (sw.BrownClusters.load, lambda model: dict(model.paths)),
    "ensemble": (sw.Ensemble.load, lambda ensemble: [word for word, _ in ensemble.most_similar("pilot")]),
    "comparison": (sw.CorpusComparison.load, of_table),
    "timeline": (sw.Timeline.load, of_table),
    "regression": (sw.EmbeddingRegression.load, of_table),
    "axis": (sw.Axis.load, of_table),
    "answers.json": (read_answers, lambda result: result.to_dict(answers=True)),
    "study": (Study.load, of_study),
    "corpus.conllu": (sw.Corpus.from_conllu, lambda corpus: of_corpus(corpus)[1]),
    "pairs.txt": (sw.Pairs.from_file, lambda pairs: sorted(pair[:2] for pair in pairs)),
    "vectors.kv": (KeyedVectors.load, of_vectors),
    **{f"vectors.{suffix}": (read_vectors, of_vectors) for suffix in EXPORTS},
}


def make():
    """Save everything in the current folder, and give the things themselves."""
    corpus = make_treebank(1000)
    corpus = corpus.with_documents(corpus.documents.assign(party=["λ", "ρ"] * 50, year=range(1900, 2000)))
    model, svd = sw.SyntacticWord2Vec(corpus, **SMALL), sw.SVD(corpus, vector_size=10)
    made = {
        "corpus": corpus,
        "parser": sw.FastParser(make_treebank(100)),
        "skip-gram": model,
        "cbow": sw.SyntacticWord2Vec(corpus, sg=0, context="window", **SMALL),
        "subwords": sw.SyntacticWord2Vec(corpus, min_n=3, max_n=4, bucket=500, **SMALL),
        "ppmi": sw.PPMI(corpus),
        "svd": svd,
        "glove": sw.GloVe(corpus, **SMALL),
        "brown": sw.BrownClusters(corpus, n_clusters=8),
        "ensemble": sw.Ensemble({"skip-gram": model, "svd": svd}),
        "comparison": sw.compare_corpora({"early": corpus, "late": make_treebank(500, seed=1)}, **SMALL),
        "timeline": sw.timeline(corpus, by="year", periods=[1950], **SMALL),
        "regression": sw.embedding_regression(corpus, "near ~ party", **SMALL),
        "axis": sw.axis(corpus, "pilot", (["man", "king"], ["woman", "queen"]), by="party", **SMALL),
    }
    for name, thing in made.items():
        thing.save(name)
    made["parsed"] = made["half-parsed"] = parse(TEXTS, "parsed")
    with suppress(Stopped):
        parse(stopping(TEXTS[:40]), "half-parsed")
    with suppress(Stopped):
        sw.SyntacticWord2Vec("corpus", checkpoint="checkpoint", callbacks=[StopAfterAnEpoch()], **SMALL)
    Path("pickle").write_bytes(pickle.dumps(model))
    made["checkpoint"] = made["pickle"] = model
    made["answers.json"] = answers = sw.evaluate_analogies(model, ANALOGIES)
    Path("answers.json").write_bytes(json.dumps(answers.to_dict(answers=True)).encode())
    contexts = {"nmod:poss": "deps.only(relation=['nmod:poss', nsubj])", "CON*": "2 * window"}
    made["study"] = sw.run_study(corpus, contexts, out="study", analogies=ANALOGIES, similarity=[], **SMALL)
    corpus.to_conllu("corpus.conllu")
    made["corpus.conllu"], made["pairs.txt"] = corpus, sw.Pairs.from_corpus(corpus, "dep1")
    made["pairs.txt"].to_file("pairs.txt")
    for name in (f"vectors.{suffix}" for suffix in ["kv", *EXPORTS]):
        sw.export_vectors(model.wv, name)
        made[name] = model.wv
    made["comparison"].save_html("comparison.html")
    return made


def said(name, thing):
    return json.loads(json.dumps(KINDS[name][1](thing)))


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def write(folder):
    folder.mkdir()
    with chdir(folder):
        says = {name: said(name, thing) for name, thing in make().items()}
        Path(SAYS).write_bytes(json.dumps(says).encode())
    texts = (".json", ".txt", ".conllu", ".html", ".svg", ".tex")
    assert not [name for name, data in files(folder).items() if name.endswith(texts) and b"\r\n" in data]


def read(folder, scratch):
    says = json.loads((folder / SAYS).read_bytes())
    with chdir(shutil.copytree(folder, scratch / "copy")):  # Resuming changes it.
        wrong = [name for name, (load, _) in KINDS.items() if said(name, load(name)) != says[name]]
    print(f"{len(KINDS) - len(wrong)} of {len(KINDS)} opened and said the same. Not so: {wrong}")
    return bool(wrong)


def compare(first, second):
    one, other = files(first), files(second)
    for kind, these, those in (
        ("bytes", one, other),
        ("values", json.loads(one[SAYS]), json.loads(other[SAYS])),
    ):
        unlike = sorted(name for name in these if these[name] != those.get(name))
        print(f"{len(these) - len(unlike)} of {len(these)} have the same {kind}. Not so: {unlike}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # The data is tiny.
    match sys.argv[1:]:
        case ["write", folder]:
            write(Path(folder).resolve())
        case ["read", folder]:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                sys.exit(read(Path(folder).resolve(), Path(scratch)))
        case ["compare", first, second]:
            compare(Path(first), Path(second))
        case _:
            sys.exit(__doc__)
