"""Each benchmark's command, at its full size and its small one, and the running of it."""

import io
import json
import multiprocessing
import runpy
import shlex
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from .inputs import Inputs


@dataclass(frozen=True)
class Benchmark:
    """A module of this package, and its arguments.

    Attributes:
        arguments: Those that come from the inputs.
        full, small: Those that set the size.
        needs: Options of the suite without which it is skipped.
        peers: Options of the suite that it has too, and is given if they are set.
    """

    module: str
    arguments: Callable[[Inputs], list[Any]] = lambda inputs: [inputs.corpus]
    full: str = ""
    small: str = ""
    needs: tuple[str, ...] = ()
    peers: tuple[str, ...] = ()

    def command(self, inputs: Inputs) -> list[str]:
        peers = [f"{_flag(name)}={inputs.given[name]}" for name in self.peers if name in inputs.given]
        size = shlex.split(self.small if inputs.small else self.full)
        return [f"benchmarks.{self.module}", *map(str, self.arguments(inputs)), *peers, *size]


def _parsing(parser: str, module: str = "parsing", *subcommand: str, **sizes: str) -> Benchmark:
    def arguments(inputs: Inputs) -> list[str]:
        return [*subcommand, inputs.given["treebank"], "--parser", parser, "--model", inputs.given[parser]]

    return Benchmark(module, arguments, needs=("treebank", parser), **sizes)


SUITE = {
    "training": Benchmark("training", small="--seeds 1 --dimensions 20", peers=("pword2vec",)),
    "gpu": Benchmark("gpu", small="--sections speed --seeds 1", peers=("full_w2v",)),
    "roofline": Benchmark("roofline", small="--small"),
    "cores": Benchmark("cores", small="--jobs window"),
    "builds": Benchmark(
        "builds",
        lambda inputs: [inputs.corpus, shlex.quote(sys.executable), inputs.given["other_python"]],
        small="--jobs CBOW --seeds 1",
        needs=("other_python",),
    ),
    "memory": Benchmark("memory", lambda inputs: [inputs.conllu]),
    "recipe": Benchmark("recipe", small="--seeds 1 --only recipe"),
    "reading": Benchmark("reading", lambda inputs: [inputs.first_file], small="--repeats 1"),
    "selecting": Benchmark("selecting", lambda inputs: [inputs.conllu], small="--documents 40 --repeats 1"),
    "pair-making": Benchmark("pair_making"),
    "keys": Benchmark("keys", small="--repeats 1"),
    "counting": Benchmark("counting"),
    "sketches": Benchmark("sketches"),
    "a-la-carte": Benchmark(
        "a_la_carte", small="window --trained-on window --baselines --words 5 --epochs 1"
    ),
    "stability": Benchmark("stability", small="--runs 2 --words 3"),
    "change": Benchmark("change", small="--measure null --splits 1"),
    "timeline": Benchmark("timeline", full="--measure scale", small="--measure scale"),
    "regression": Benchmark("regression", full="--measure scale", small="--measure scale --word the"),
    "defaults": Benchmark("defaults", small="--words 5000 --context deps --no-grid"),
    "updates": Benchmark(
        "porting", lambda inputs: ["updates", inputs.corpus], small="--first 50 --batch 20 --updates 1"
    ),
    "sizes": Benchmark("porting", lambda inputs: ["sizes", inputs.corpus], small="--words 1000"),
    "walks": Benchmark("porting", lambda inputs: ["walks"], small="--nodes 50 --seeds 1"),
    "word2vecf": Benchmark(
        "word2vecf",
        lambda inputs: [inputs.corpus, *filter(None, [inputs.given.get("word2vecf")])],
        small="--seeds 1",
    ),
    "glove": Benchmark("glove", full="--epochs 10", small="--epochs 2", peers=("stanford",)),
    "brown": Benchmark("brown", full="--min-count 20", small="--clusters 10", peers=("wcluster",)),
    "brown-first-file": Benchmark(
        "brown",
        lambda inputs: [inputs.first_file],
        full="--min-count 50",
        small="--clusters 10",
        needs=("brown_clustering",),
        peers=("brown_clustering", "wcluster"),
    ),
    "analogies": Benchmark("analogies", lambda inputs: ["gensim", inputs.vectors]),
    "analogies-large": Benchmark("analogies", lambda inputs: ["large"], small="--words 1000 --size 4"),
    "ensembles": Benchmark("analogies", lambda inputs: ["ensembles", inputs.corpus], small="--splits 1"),
    "roles": Benchmark(
        "roles",
        lambda inputs: [inputs.given["propbank"], "--time", inputs.corpus],
        needs=("propbank",),
        peers=("spacy",),
    ),
    "parsing-spacy": _parsing("spacy", small="--rounds 1"),
    "parsing-stanza": _parsing("stanza", full="--rounds 1 --documents 15 --threads 2", small="--rounds 1"),
    "fast-parser": Benchmark(
        "fast_parser",
        lambda inputs: ["speed", inputs.given["text"], "--spacy", inputs.given["spacy"]],
        small="--sample 10000",
        needs=("text", "spacy"),
    ),
    "cleaning": Benchmark(
        "cleaning",
        lambda inputs: ["cost", inputs.given["text"], inputs.corpus],
        small="--rounds 1",
        needs=("text",),
    ),
    "dask-parsing": _parsing("spacy", "dask_overhead", "parse", small="--copies 1"),
    "dask-study": Benchmark(
        "dask_overhead", lambda inputs: ["study", inputs.first_file], small="--context dep1"
    ),
    "scale": Benchmark(
        "scale",
        lambda inputs: [inputs.scratch / "scale"],
        small="--words 100000 --types 1000 --stage generate --stage compile --stage train --stage evaluate",
    ),
}


def outcome(name: str, inputs: Inputs) -> dict[str, Any]:
    """The benchmark's command and its figures, or why it was skipped, or how it failed."""
    benchmark = SUITE[name]
    if missing := [_flag(option) for option in benchmark.needs if option not in inputs.given]:
        return {"skipped": f"it needs {' and '.join(missing)}"}
    command = benchmark.command(inputs)
    found: dict[str, Any] = {"command": shlex.join(["python", "-m", *command])}
    # A process for each, so that none meets another's memory. The server imports the libraries once for all.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    try:
        with ProcessPoolExecutor(1, context) as fresh:
            return found | {"figures": _merged(fresh.submit(_printed, command).result())}
    except Exception as error:  # The hours that the others take should not be lost to one.
        traceback.print_exception(error)
        return found | {"failed": f"{type(error).__name__}: {error}"}


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _printed(command: list[str]) -> str:
    sys.argv = command
    with redirect_stdout(io.StringIO()) as output:
        try:
            runpy.run_module(command[0], run_name="__main__", alter_sys=True)
        except SystemExit as stop:
            if stop.code:
                raise RuntimeError(f"it stopped with: {stop.code}") from None
    return output.getvalue()


def _merged(reports: str) -> dict[str, Any]:
    """JSON objects that follow each other, as one."""
    figures, end = json.JSONDecoder().raw_decode(reports := reports.strip())
    return figures | _merged(reports[end:]) if reports[end:] else figures
