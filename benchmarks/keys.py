"""Tagged keys beside plain ones, and phrases beside gensim's: `python -m benchmarks.keys CORPUS`."""

import tempfile
from itertools import pairwise
from pathlib import Path

import click
from gensim.models.phrases import Phrases

from syntactic_w2v import Corpus, SyntacticWord2Vec
from syntactic_w2v.corpus import batch, open_corpus
from syntactic_w2v.corpus.blocks import TABLE_OF, Block
from syntactic_w2v.corpus.parts import derive

from .measure import report, timed


def with_tagged_forms(corpus: Corpus, out: Path) -> None:
    """Save `corpus` with `lemma|upos` as its forms, as if it had been compiled from such files."""

    def block(start: int, stop: int) -> Block:
        span = corpus.span(start, stop)
        tagged = span.column("lemma|upos")
        strings = {table: corpus.strings(table) for table in TABLE_OF.values()}
        arrays = {name: values for name, values in span.arrays().items() if not name.startswith("multiword.")}
        return Block.from_ids(arrays | {"form": tagged.ids}, {**strings, "form": tagged.names})

    derive(corpus.view, (block(*ends) for ends in pairwise(corpus.bounds(1 << 20).tolist())), out)


def tagged_keys(path: Path, direct: Path, repeats: int) -> dict[str, float]:
    def seconds(folder: Path, token: str) -> float:
        batch._last_tagged.clear()  # Each run starts as the first would.
        return timed(lambda: SyntacticWord2Vec(Corpus.load(folder), token=token, epochs=5, negative=5))[1]

    runs = [(seconds(path, "lemma|upos"), seconds(direct, "form")) for _ in range(repeats)]
    tagged, compiled = map(min, zip(*runs, strict=True))
    return {
        "tagged, s": round(tagged, 2),
        "compiled directly, s": round(compiled, 2),
        "ratio": round(tagged / compiled, 3),
    }


def phrases(path: Path) -> dict[str, float]:
    """gensim gets token lists in memory, learns once, and applies its frozen form, which is the quicker."""
    merged, ours = timed(lambda: Corpus.load(path).with_phrases(progress=False))
    corpus, sentences = Corpus.load(path), []
    forms = [form.lower() for form in corpus.strings("form")]
    for ends in pairwise(corpus.bounds(1 << 20).tolist()):
        span = corpus.span(*ends)
        words = list(map(forms.__getitem__, span.ids("form").tolist()))
        sentences += [words[start:stop] for start, stop in pairwise(span.offsets.tolist())]
    frozen, learning = timed(lambda: Phrases(sentences, threshold=0.5, scoring="npmi").freeze())
    left, applying = timed(lambda: sum(len(frozen[sentence]) for sentence in sentences))
    return {
        "ours, s": round(ours, 2),
        "gensim learning, s": round(learning, 2),
        "gensim applying, s": round(applying, 2),
        "times as fast": round((learning + applying) / ours, 1),
        "our phrases": len(merged.phrases),
        "gensim's phrases": len(frozen.phrasegrams),
        "words that we absorb": corpus.n_words - merged.n_words,
        "words that gensim absorbs": corpus.n_words - left,
    }


@click.command()
@click.argument("source")
@click.option("--repeats", default=3, help="Runs of each training, of which the quickest counts.")
@click.option("--only", type=click.Choice(["tagged", "phrases"]))
def main(source: str, repeats: int, only: str | None) -> None:
    corpus, figures = open_corpus(source), {}
    with tempfile.TemporaryDirectory() as scratch:
        path = corpus.path or Path(scratch, "corpus")
        if corpus.path is None:
            corpus.save(path)
        if only != "phrases":
            with_tagged_forms(corpus, Path(scratch, "direct"))
            figures["tagged keys"] = tagged_keys(path, Path(scratch, "direct"), repeats)
        if only != "tagged":
            figures["phrases"] = phrases(path)
    report(figures)


if __name__ == "__main__":
    main()
