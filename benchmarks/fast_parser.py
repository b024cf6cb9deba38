"""The fast parser: its speed, its sample's size, the vectors of its corpus, and its scores on treebanks.

python -m benchmarks.fast_parser speed TEXT --spacy MODEL [--out FOLDER]
python -m benchmarks.fast_parser parsers TEXT FOLDER/fast.parser --spacy MODEL
python -m benchmarks.fast_parser samples TEXT --spacy MODEL
python -m benchmarks.fast_parser vectors CORPUS... [--cache FILE]
python -m benchmarks.fast_parser treebanks TRAIN TEST [TRAIN TEST]... --scorer conll18_ud_eval.py [--udpipe FOLDER]

TEXT is a folder of JSON Lines, with a page in each `text`.
"""

import json
import random
import re
import runpy
import statistics
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np

from benchmarks.measure import report, timed
from benchmarks.plain_text import lower_cased_sentences
from syntactic_w2v import Corpus, FastParser
from syntactic_w2v.corpus.parsing.sampling import SAMPLE_WORDS, choose_sample, draw_evenly
from syntactic_w2v.storage import read_lines

WORKERS = 2
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
spacy_option = click.option("--spacy", "model", required=True, help="A spaCy model's name or folder.")


@click.group()
def main():
    pass


def read_pages(folder):
    """Each page's paragraphs."""
    lines = (line for path in sorted(folder.glob("*.jsonl*")) for _, line in read_lines(path) if line.strip())
    return [[each for each in json.loads(line)["text"].split("\n\n") if each.strip()] for line in lines]


def drawn(pages, n_chunks):
    """Random paragraphs, with about so many chunks between spaces."""
    paragraphs = [paragraph for page in pages for paragraph in page]
    random.Random(0).shuffle(paragraphs)
    return paragraphs[
        : np.searchsorted(np.cumsum([each.count(" ") + 1 for each in paragraphs]), n_chunks) + 1
    ]


def teacher_options(model):
    return {"parser": "spacy", "model_dir" if Path(model).is_dir() else "package": model, "workers": WORKERS}


@cache
def loaded(model):
    import spacy

    return spacy.load(model, exclude=["ner"])


def bare_spacy(model, paragraphs):
    """Words a second of one process, once it is loaded and warm, at the better of two batch sizes."""
    nlp = loaded(model)
    list(nlp.pipe(paragraphs[:20]))
    halves = {32: paragraphs[::2], 256: paragraphs[1::2]}
    runs = [
        timed(lambda size=size: sum(map(len, nlp.pipe(halves[size], batch_size=size)))) for size in halves
    ]
    return max(n_words / seconds for n_words, seconds in runs)


def scores(vectors):
    from syntactic_w2v import evaluate_analogies, evaluate_similarity

    return {
        "google": round(evaluate_analogies(vectors).accuracy or 0, 4),
        "simlex999": round(evaluate_similarity(vectors, "simlex999").spearman or 0, 4),
    }


def rounded(agreement):
    return {name: round(value, 4) for name, value in agreement._asdict().items()}


@main.command()
@click.argument("text", type=FOLDER)
@click.argument("saved", type=FILE)
@spacy_option
@click.option("--spacy-words", default=200_000, help="On how many words to time spaCy.")
def parsers(text, saved, model, spacy_words):
    """A taught parser, from the files to a stored corpus, beside bare spaCy on a text in memory."""
    paragraphs = drawn(read_pages(text), spacy_words)
    with ProcessPoolExecutor(WORKERS, get_context("spawn")) as pool:
        teacher = sum(pool.map(partial(bare_spacy, model), [paragraphs[i::WORKERS] for i in range(WORKERS)]))
    with tempfile.TemporaryDirectory() as scratch:
        corpus, seconds = timed(
            lambda: Corpus.from_text_files(
                text, pipeline=FastParser.load(saved), out=scratch, workers=WORKERS
            )
        )
    speeds = {"spaCy": round(teacher), "taught parser": round(corpus.n_words / seconds)}
    report({"words a second": speeds, "ratio": round(speeds["taught parser"] / teacher, 1)})


@main.command()
@click.argument("text", type=FOLDER)
@spacy_option
@click.option("--out", type=click.Path(path_type=Path), help="Keep the corpus in this new folder.")
@click.option("--sample", type=int, help="The teacher's words, if not the default.")
def speed(text, model, out, sample):
    """From text to the recipe's vectors, beside gensim on ready tokens."""
    from gensim.models import Word2Vec

    from syntactic_w2v import train_recipe

    with tempfile.TemporaryDirectory() as name:
        scratch, seconds = Path(name), {}
        corpus, seconds["fast=True"] = timed(
            lambda: Corpus.from_text_files(
                text, fast=sample or True, out=out or scratch / "taught", **teacher_options(model)
            )
        )
        ours, seconds["recipe"] = timed(lambda: train_recipe(corpus, workers=WORKERS))
        with (scratch / "tokens.txt").open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words) + "\n" for words in lower_cased_sentences(corpus))
        theirs, seconds["gensim"] = timed(lambda: Word2Vec(corpus_file=file.name, sg=1, workers=WORKERS).wv)
    report(
        {
            "words": corpus.n_words,
            "seconds": {name: round(value, 1) for name, value in seconds.items()},
            "gensim over text to recipe": round(
                seconds["gensim"] / (seconds["fast=True"] + seconds["recipe"]), 2
            ),
            "scores": {"recipe": scores(ours), "gensim": scores(theirs)},
        }
    )


def agreement_by_type(parser, truth):
    """On the teacher's own tokens, with each different noun, verb, adjective and adverb counting once."""
    sentences = [[word.form for word in sentence] for sentence in truth]
    found = Corpus.from_text([sentences], pipeline=parser, pretokenized=True, clean=False)
    uses = defaultdict(list)
    for true, guessed in zip(chain(*truth), chain(*found), strict=True):
        if true.upos in ("NOUN", "VERB", "ADJ", "ADV"):
            tags = (true.upos, true.xpos, true.feats) == (guessed.upos, guessed.xpos, guessed.feats)
            uses[true.form.lower()].append((tags, true.lemma == guessed.lemma, true.head == guessed.head))
    means = np.mean([np.mean(each, axis=0) for each in uses.values()], axis=0).round(4).tolist()
    return dict(zip(["full tags by type", "lemmas by type", "heads by type"], means, strict=True))


@main.command()
@click.argument("text", type=FOLDER)
@spacy_option
@click.option(
    "--chosen", multiple=True, default=[SAMPLE_WORDS], help="The words of a sample like fast=True's."
)
@click.option("--even", multiple=True, default=[700_000], help="The words of a random sample.")
@click.option("--held-out", default=100_000, help="Words, from every twentieth page.")
def samples(text, model, chosen, even, held_out):
    """Agreement with spaCy on held-out pages, for samples that cover the words and for random ones."""
    pages, parse = read_pages(text), partial(Corpus.from_text, **teacher_options(model))
    truth = parse(drawn(pages[::20], held_out))
    paragraphs = [paragraph for number, page in enumerate(pages) if number % 20 for paragraph in page]
    figures = {"held-out words": truth.n_words}
    for name, choose, sizes in ("chosen", choose_sample, chosen), ("even", draw_evenly, even):
        for size in sizes:
            parser, seconds = timed(partial(FastParser, parse(choose(paragraphs, size)), workers=WORKERS))
            agreement = rounded(parser.agreement(truth)) | agreement_by_type(parser, truth)
            figures[f"{name} {size}"] = {"seconds to learn": round(seconds, 1)} | agreement
    report(figures)


@main.command()
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True))
@click.option("--seeds", default="1,2,3")
@click.option("--only", multiple=True, type=click.Choice(["dep2h", "deps", "recipe"]))
@click.option(
    "--cache", "kept", type=click.Path(path_type=Path), help="A JSON file of the runs already scored."
)
def vectors(corpora, seeds, only, kept):
    """Mean scores of dep2h, deps and the recipe on each corpus."""
    from syntactic_w2v import SyntacticWord2Vec, train_recipe

    trainers = {
        "dep2h": lambda corpus, **options: SyntacticWord2Vec(corpus, context="dep2h", **options).wv,
        "deps": lambda corpus, **options: SyntacticWord2Vec(corpus, context="deps", **options).wv,
        "recipe": train_recipe,
    }
    runs = json.loads(kept.read_text()) if kept and kept.exists() else {}

    def scored(name, path, seed):
        corpus = Corpus.load(path)
        if (key := f"{name} {corpus.fingerprint} {seed}") not in runs:
            runs[key] = scores(trainers[name](corpus, seed=seed, workers=WORKERS))
            if kept:
                kept.write_text(json.dumps(runs, indent=1))
        return runs[key]

    def summary(each):
        columns = {name: [run[name] for run in each] for name in each[0]}
        return {
            name: {"mean": round(statistics.mean(values), 4), "runs": values}
            for name, values in columns.items()
        }

    seeds = [int(seed) for seed in seeds.split(",")]
    report(
        {
            name: {path: summary([scored(name, path, seed) for seed in seeds]) for path in corpora}
            for name in only or trainers
        }
    )


def raw_text(treebank):
    """Its paragraphs, from the `# text` comments and each sentence's last SpaceAfter."""
    paragraphs = [""]
    for sentence in treebank.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = sentence.split("\n")
        if any(line.startswith(("# newdoc", "# newpar")) for line in lines):
            paragraphs.append("")
        text = next(line.removeprefix("# text =").strip() for line in lines if line.startswith("# text ="))
        paragraphs[-1] += text + " " * ("SpaceAfter=No" not in lines[-1])
    return [paragraph.strip() for paragraph in paragraphs if paragraph]


def udpipe_parse(train, paragraphs, folder, options):
    """UDPipe 1's CoNLL-U. Its model is kept in `folder`, and trained only if it is not there."""
    from ufal import udpipe

    if not (saved := folder / f"{train.stem}.udpipe").exists():
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(train.read_text(encoding="utf-8"))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        saved.write_bytes(udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options))
    model = udpipe.Model.load(str(saved))
    return udpipe.Pipeline(model, "tokenize", "", "", "conllu").process("\n\n".join(paragraphs))


@main.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--scorer", required=True, type=FILE, help="conll18_ud_eval.py, from ufal/conll2018.")
@click.option("--udpipe", type=FOLDER, help="For UDPipe's models. It needs the package ufal.udpipe.")
@click.option("--udpipe-tokenizer", default="epochs=10")
@click.option("--udpipe-parser", default="")
def treebanks(files, scorer, udpipe, udpipe_tokenizer, udpipe_parser):
    """CoNLL 2018's F1 scores from raw text, for pairs of a training file and a test file."""
    official, figures = runpy.run_path(str(scorer)), {}
    with tempfile.TemporaryDirectory() as scratch:
        found = Path(scratch) / "found.conllu"

        def scored(test):
            table = official["evaluate"](*(official["load_conllu_file"](str(path)) for path in (test, found)))
            return {name: round(100 * score.f1, 1) for name, score in table.items()}

        for train, test in zip(files[::2], files[1::2], strict=True):
            code = re.match("[a-z]{2,3}(?=_)", train.name)  # As in zh_gsd-ud-train.conllu.
            parser, seconds = timed(partial(FastParser, train, lang=code and code[0], workers=WORKERS))
            Corpus.from_text(paragraphs := raw_text(test), pipeline=parser).to_conllu(found)
            figures[test.name] = {"training words": parser.n_words, "seconds to learn": round(seconds, 1)}
            figures[test.name]["FastParser"] = scored(test)
            if udpipe:
                options = udpipe_tokenizer, "", udpipe_parser
                found.write_text(udpipe_parse(train, paragraphs, udpipe, options), encoding="utf-8")
                figures[test.name]["UDPipe"] = scored(test)
    report(figures)


if __name__ == "__main__":
    main()
