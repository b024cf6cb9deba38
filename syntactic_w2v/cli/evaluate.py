"""`syntactic-w2v evaluate`: score saved vectors."""

import json
from typing import Any

import click

from .options import parse_groups


def _parse_columns(
    context: click.Context, parameter: click.Parameter, spelling: str | None
) -> list[Any] | None:
    if spelling is None:
        return None
    return [int(column) if column.strip().isdecimal() else column for column in spelling.split(",")]


def _find_files(context: click.Context, parameter: click.Parameter, patterns: tuple[str, ...]) -> list[Any]:
    from .inputs import expanded

    file = click.Path(exists=True, dir_okay=False)
    return [file.convert(name, parameter, context) for name in expanded(patterns)]


@click.command()
@click.argument("vectors", nargs=-1, required=True, callback=_find_files)
@click.option(
    "--analogies",
    multiple=True,
    metavar="SET",
    help="A file or folder in the Google, MSR or BATS format, or `google`. May be repeated.",
)
@click.option(
    "--similarity",
    multiple=True,
    metavar="SET",
    help="A file of word pairs and scores, `simlex999` or `wordsim353`. May be repeated.",
)
@click.option(
    "--probes",
    multiple=True,
    metavar="TREEBANK",
    help="CoNLL-U or a compiled corpus to probe with. May be repeated.",
)
@click.option(
    "--method", type=click.Choice(["3CosAdd", "3CosMul", "3CosAvg"], case_sensitive=False), default="3CosAdd"
)
@click.option(
    "--protocol",
    type=click.Choice(["standard", "thesis"], case_sensitive=False),
    default="standard",
    help="`thesis` adds raw vectors and lets a query word be the answer.",
)
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="NAME=CATEGORY,...",
    callback=parse_groups,
    help="Pool these categories, in place of the set's own groups. May be repeated.",
)
@click.option(
    "--columns",
    metavar="WORD,WORD,SCORE",
    callback=_parse_columns,
    help="The columns of the similarity files, by heading or position from 0, where they cannot be told.",
)
@click.option(
    "--encoding", default="utf-8", help="That of your analogy and similarity files, such as cp1252."
)
@click.option("--restrict-vocab", type=click.IntRange(1), metavar="N", help="Use only the first N words.")
@click.option("--case-sensitive", is_flag=True, help="Match words only as they are spelled.")
@click.option(
    "--allow-pickle", is_flag=True, help="Open pickles, such as gensim's files. They can run any code."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, not tables.")
@click.option("--answers", is_flag=True, help="Print JSON, with each question and its answer.")
def command(
    vectors: list[str],
    analogies: tuple[str, ...],
    similarity: tuple[str, ...],
    probes: tuple[str, ...],
    method: str,
    protocol: str,
    groups: dict[str, list[str]] | None,
    columns: list[Any] | None,
    encoding: str,
    restrict_vocab: int | None,
    case_sensitive: bool,
    allow_pickle: bool,
    as_json: bool,
    answers: bool,
) -> None:
    """Score word vectors on analogies, word similarity and probes.

    VECTORS are saved models, or files of gensim, word2vec, GloVe or fastText. Several are also compared on
    the items that all can answer. With no set named, the sets are google, simlex999 and wordsim353. The exit
    code is 1 if some vectors have no score on a set that you named, or on all three.
    """
    from ..analysis.probes import evaluate_probes, load_probes
    from ..evaluation import evaluate_analogies, evaluate_similarity, load_analogies, load_similarity
    from ..evaluation.analogies import analogy_settings
    from ..vectors.reading import read_vectors

    if by_default := not (analogies or similarity or probes):
        analogies, similarity = ("google",), ("simlex999", "wordsim353")
    for flag, is_given in {
        "--group": groups,
        "--method": method != "3CosAdd",
        "--protocol": protocol != "standard",
        "--answers": answers,
    }.items():
        if is_given and not analogies:
            raise click.UsageError(f"{flag} needs --analogies, such as --analogies google.")
    if columns and not similarity:
        raise click.UsageError("--columns needs --similarity.")
    settings = analogy_settings(method, protocol, restrict_vocab, not case_sensitive)
    matching = {name: settings[name] for name in ("restrict_vocab", "case_insensitive")}
    questions = [load_analogies(source, groups=groups, encoding=encoding) for source in analogies]
    judgements = [load_similarity(source, columns=columns, encoding=encoding) for source in similarity]
    treebanks = [load_probes(source) for source in probes]

    scores: dict[str, dict[str, list[Any]]] = {}
    for path in dict.fromkeys(vectors):
        model = read_vectors(path, allow_pickle=allow_pickle)
        scores[path] = {
            "analogies": [evaluate_analogies(model, each, **settings) for each in questions],
            "similarity": [evaluate_similarity(model, each, **matching) for each in judgements],
            "probes": [evaluate_probes(model, each, **matching) for each in treebanks],
        }
        del model  # One model is in memory at a time.
    compared = _score_comparisons(scores, probes)
    click.echo(_as_json(scores, compared, answers) if as_json or answers else _as_tables(scores, compared))
    for path, results in scores.items():
        names = [*analogies, *similarity, *probes]
        unscored = [name for name, has in zip(names, _have_scores(results), strict=True) if not has]
        if unscored and (not by_default or unscored == names):
            raise click.ClickException(f"{path} has no score on {', '.join(unscored)}.")


def _have_scores(results: dict[str, list[Any]]) -> list[bool]:
    return [
        *(result.accuracy is not None for result in results["analogies"]),
        *(result.spearman is not None for result in results["similarity"]),
        *(any(score.answerable for score in result.tasks.values()) for result in results["probes"]),
    ]


def _score_comparisons(scores: dict[str, dict[str, list[Any]]], treebanks: tuple[str, ...]) -> list[Any]:
    """The models on each similarity set and on each probe, if there are several."""
    from ..analysis.probes import TASKS
    from ..evaluation import ScoreComparison

    first = next(iter(scores.values()))
    by_name = [
        (result.name, {path: scores[path]["similarity"][at].items for path in scores})
        for at, result in enumerate(first["similarity"])
    ] + [
        (f"{task} in {treebanks[at]}", {path: scores[path]["probes"][at].items(task) for path in scores})
        for at, result in enumerate(first["probes"])
        for task in TASKS
        if task in result.tasks
    ]
    return [ScoreComparison(name, items) for name, items in by_name if len(scores) > 1]


def _comparisons(scores: dict[str, dict[str, list[Any]]]) -> list[Any]:
    from ..evaluation import compare_analogies

    by_set = zip(*(results["analogies"] for results in scores.values()), strict=True)
    return [compare_analogies(dict(zip(scores, each, strict=True))) for each in by_set if len(scores) > 1]


def _as_tables(scores: dict[str, dict[str, list[Any]]], compared: list[Any]) -> str:
    from ..evaluation.tables import Table

    tables: list[Any] = []
    for path, results in scores.items():
        tables += [
            f"{click.format_filename(path)}\n{result}" for result in results["analogies"] + results["probes"]
        ]
    rows = [{"model": path, **each.to_dict()} for path in scores for each in scores[path]["similarity"]]
    if rows:
        tables.append(Table("Word similarity", rows))
    return "\n\n".join(map(str, [*tables, *_comparisons(scores), *compared]))


def _as_json(scores: dict[str, dict[str, list[Any]]], compared: list[Any], answers: bool) -> str:
    def described(result: Any) -> dict[str, Any]:
        listed = {"answers": [answer._asdict() for answer in result.answers]} if answers else {}
        return result.to_dict() | listed

    models = {
        path: {
            "analogies": [described(result) for result in results["analogies"]],
            "similarity": [result.to_dict() for result in results["similarity"]],
        }
        | ({"probes": [result.to_dict() for result in results["probes"]]} if results["probes"] else {})
        for path, results in scores.items()
    }
    content = {
        "models": models,
        "comparisons": [each.to_dict() for each in _comparisons(scores)],
        "score_comparisons": [each.to_dict() for each in compared],
    }
    return json.dumps(content, indent=1, allow_nan=False)
