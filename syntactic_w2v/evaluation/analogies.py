"""Scoring vectors on analogy questions."""

from collections.abc import Iterable
from typing import Any, TypedDict, get_args

from ..arguments import one_of
from ..vectors.interface import WordVectors
from .analogy_files import AnalogySource, load_analogies
from .results import AnalogyCoverage, AnalogyResult
from .sets import Groups
from .solving import AnalogyMethod, AnalogyProtocol, Matched, solve
from .space import Space, vocabulary_keys


class AnalogyOptions(TypedDict, total=False):
    """The options of `evaluate_analogies`."""

    method: AnalogyMethod
    protocol: AnalogyProtocol
    groups: Groups | None
    restrict_vocab: int | None
    case_insensitive: bool


def evaluate_analogies(
    vectors: WordVectors,
    analogies: AnalogySource = None,
    *,
    method: AnalogyMethod = "3CosAdd",
    protocol: AnalogyProtocol = "standard",
    groups: Groups | None = None,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
) -> AnalogyResult:
    """Answer "a is to b as c is to ?" for each question whose words `vectors` has. They are left unchanged.

    Args:
        vectors: KeyedVectors, a model with `wv`, or an object with `index_to_key` and dense or sparse
            `vectors`.
        analogies: Anything that `load_analogies` takes; the Google set by default.
        method: "3CosAdd", "3CosMul", or "3CosAvg" (c plus the mean offset of the category's other pairs).
        protocol: "standard" uses unit vectors and never answers with a query word. "thesis" (Kilgore 2016)
            adds the raw vectors and takes the nearest word, which may be a query word.
        groups: The categories to pool under each name, in place of the set's own groups.
        restrict_vocab: Use only this many of the first words, for questions and answers. gensim's default is
            300,000; ours is all.
        case_insensitive: Let a word that is not a key take the first key that differs only in case.
    """
    settings = analogy_settings(method, protocol, restrict_vocab, case_insensitive)
    space = Space.of(vectors, restrict_vocab)
    matched = Matched(load_analogies(analogies, groups=groups), space.keys, case_insensitive)
    return matched.result(solve(space, matched, settings["method"], protocol), settings)


def analogy_settings(
    method: str, protocol: str, restrict_vocab: int | None, case_insensitive: bool
) -> dict[str, Any]:
    """The checked settings that a result records."""
    spellings = {name.lower(): name for name in get_args(AnalogyMethod)}
    method = one_of("method", spellings.get(str(method).lower(), method), get_args(AnalogyMethod))
    if one_of("protocol", protocol, get_args(AnalogyProtocol)) == "thesis" and method != "3CosAdd":
        raise ValueError(f'The thesis protocol adds raw vectors, so its method is "3CosAdd"; got {method!r}.')
    return {
        "method": method,
        "protocol": protocol,
        "restrict_vocab": None if restrict_vocab is None else int(restrict_vocab),
        "case_insensitive": bool(case_insensitive),
    }


def analogy_coverage(
    vocabulary: WordVectors | Iterable[str],
    analogies: AnalogySource = None,
    *,
    groups: Groups | None = None,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
) -> AnalogyCoverage:
    """The questions that vectors for `vocabulary`, any collection of words, could answer."""
    questions = load_analogies(analogies, groups=groups)
    matched = Matched(questions, vocabulary_keys(vocabulary, restrict_vocab), case_insensitive)
    missing = [word for word, row in zip(questions._coded.words, matched.rows, strict=True) if row < 0]
    return AnalogyCoverage(questions, matched.answerable, missing)
