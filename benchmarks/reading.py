"""Reading CoNLL-U, beside the `conllu` package: `python -m benchmarks.reading FILE.conllu`.

Our time is for the whole compilation, with checking, checksums and writing to disk. The peer only parses,
as a stream, and is timed both as it comes and with its parsers for FEATS, DEPS and MISC turned off.
"""

import importlib.util
import statistics
from functools import partial
from pathlib import Path

import click

from syntactic_w2v import Corpus

from .measure import peak_memory, report, timed

AS_STRINGS = dict.fromkeys(["xpos", "feats", "deps", "misc"], lambda fields, i: fields[i])


def read_with_peer(path: Path, field_parsers: dict | None) -> int:
    import conllu

    with path.open(encoding="utf-8") as file:
        return sum(1 for _ in conllu.parse_incr(file, field_parsers=field_parsers))


@click.command()
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--repeats", default=5, help="Runs of our reader, of which the median counts.")
def main(path: Path, repeats: int) -> None:
    compile_file = partial(Corpus.from_conllu, path, progress=False)
    with peak_memory() as peak:
        corpus = compile_file(workers=2)  # This also brings the file into the page cache for everyone.
    ours = {
        workers: statistics.median(timed(partial(compile_file, workers=workers))[1] for _ in range(repeats))
        for workers in (1, 2)
    }
    figures = {"words": corpus.n_words, "seconds, by workers": ours, "peak MB": peak.megabytes}
    if importlib.util.find_spec("conllu") is None:
        return report(figures | {"conllu package": "skipped: it is not installed"})
    theirs = {}
    for name, field_parsers in {"default": None, "fields as strings": AS_STRINGS}.items():
        n_sentences, theirs[name] = timed(partial(read_with_peer, path, field_parsers))
        if n_sentences != corpus.n_sentences:
            raise SystemExit(f"The peer read {n_sentences} sentences, and we read {corpus.n_sentences}.")
    ratios = {workers: min(theirs.values()) / seconds for workers, seconds in ours.items()}
    report(figures | {"conllu package's seconds": theirs, "speed-up over its best, by workers": ratios})


if __name__ == "__main__":
    main()
