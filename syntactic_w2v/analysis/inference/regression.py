"""Who uses a word differently: the embedding regression of Rodriguez, Spirling and Stewart (2023)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...arguments import whole_number
from ...corpus import CorpusLike, open_corpus
from ...errors import CoverageWarning, warn
from ...models.options import chosen_seed
from ...native.arithmetic import one_blas_thread
from ..lookup.index import WordFinder
from .clustered import ClusteredFit
from .effects import EmbeddingRegression, Sample, Terms
from .formulas import Covariates, Formula, field_values
from .results import Record
from .scores import Floats
from .spaces import DocumentUses, Landmarks, Space, absent_words, document_uses, whole_documents
from .units import FEWEST_UNITS, Fields

_LEAST_FREEDOM = 2.5  # A level in four or five units has about this much.
_MOST_LANDMARKS = 10_000


def embedding_regression(
    corpus: CorpusLike,
    formula: str,
    *,
    unit: Fields = None,
    vectors: Any = None,
    transform: ArrayLike | None = None,
    shuffles: int = 1000,
    seed: int | None = 1,
    **options: Any,
) -> EmbeddingRegression:
    """Measure how much the use of a word depends on facts about its documents, such as their party or year.

    Each use gets a vector from the words around it, and those vectors are regressed on the facts, so that
    each is measured with the others held fixed (Rodriguez, Spirling and Stewart 2023). The first call trains
    a model on the corpus, and later calls with the same text and options reuse it.

    Args:
        corpus: A `Corpus` whose `documents` has the columns that you name, or the path of a saved one.
        formula: What to explain by what, as in "immigration ~ party + year". On the left is a word, a phrase,
            or several with commas between them, whose uses are pooled. On the right are columns of
            `corpus.documents`, and `party * year` adds their interaction.
        unit: A column, such as "speaker", or a list of columns. Documents that share a value in it count as
            one piece of evidence. Give it if one author wrote several documents, or the p-values will be too
            small.
        vectors: gensim's `KeyedVectors` or a model, to use in place of training one.
        transform: The à la carte matrix that was fitted for `vectors`. A use is then `transform @ mean`,
            where `mean` is the plain mean of its contexts' vectors.
        shuffles: How many random trials each p-value rests on. The least possible p-value is
            `1 / (shuffles + 1)`.
        seed: The seed for the training and the trials. With None, one is drawn at random and recorded in the
            result.
        **options: Options for the model, such as `window`, `token` and `device`, as in `compare_corpora`.
            With `vectors`, only `context` and the options of `Pairs.from_corpus` apply.

    Returns:
        The effect of each term of the formula, with its interval and p-value.

    Examples:
        >>> from syntactic_w2v import embedding_regression
        >>> from syntactic_w2v.datasets import make_treebank
        >>> corpus = make_treebank(1000)
        >>> corpus = corpus.with_documents(corpus.documents.assign(party=["left", "right"] * 50))
        >>> result = embedding_regression(corpus, "near ~ party", vector_size=8, epochs=3)
        >>> result.to_pandas()["term"].tolist()
        ['party[right]']
    """
    read, shuffles, seed = Formula.read(formula), whole_number("shuffles", shuffles, 19), chosen_seed(seed)
    space = Space.of(vectors, transform, seed, options)
    corpus = open_corpus(corpus, workers=options.get("workers"), progress=options.get("progress"))
    fields, dates = field_values(corpus, read.fields)
    units = whole_documents(corpus, unit, seed)
    notes = absent_words(WordFinder(units.corpus, space.spelling), read.words)
    reader, landmarks = space.opened(units)

    uses, unread = document_uses(reader, read.words)
    if unread:
        notes.append(
            f"{unread:,} {'use is' if unread == 1 else 'uses are'} left out, because the passage repeats other text, "
            "or because no word around it is frequent enough to have a vector."
        )
    gaps = fields.iloc[units.row[uses.document]].isna()
    for field in gaps.columns[gaps.any()]:
        notes.append(
            f"{uses.n_uses[gaps[field]].sum():,} uses are left out, in {gaps[field].sum():,} documents that have no "
            f"{field}."
        )
    uses = uses.where(~gaps.any(axis=1).to_numpy())
    if (n_units := len(np.unique(uses.unit))) < 2 * FEWEST_UNITS:
        raise ValueError(
            f"Too few uses to tell what is chance: there are {uses.n_uses.sum():,}, in {n_units} {units.kind}, and a "
            f"regression needs {2 * FEWEST_UNITS} of those. {' '.join([*notes, 'Give more text,'])} pool several "
            "words, or choose a finer unit."
        )
    covariates = Covariates(read, fields.iloc[units.row[uses.document]].reset_index(drop=True))
    with one_blas_thread():
        coefficients, figures = fitted(covariates.matrix, uses, shuffles, seed)
    names, compares = np.array([(each.name, each.compares) for each in covariates.columns], object).T
    terms = Terms._make([names, *figures.T, compares])
    notes += covariates.notes + _untested(terms, units.kind)
    if unit is None:
        notes.append(
            f"The {units.kind} are taken as independent, so the p-values are too small if several have one author. "
            'If they do, pass unit="author".'
        )
    settings = {"formula": formula, "words": read.words, "unit": unit, "shuffles": shuffles, "seed": seed}
    settings["transform"] = transform is not None
    shown = np.flatnonzero([any(map(str.isalpha, word)) for word in landmarks.word[:_MOST_LANDMARKS]])
    return EmbeddingRegression(
        record=Record.of([corpus], reader, settings, space.training, notes),
        _reader=reader,
        _terms=terms,
        _coefficients=coefficients,
        _sample=Sample(uses.document, uses.unit, uses.n_uses, uses.weights),
        _landmarks=Landmarks(landmarks.word[shown], landmarks.direction[shown], landmarks.centre),
        _fields=covariates.fields,
        _dates=dates,
        _own_keys=[key for word in read.words for key in reader.finder.keys_of(word) if key],
    )


def fitted(design: Floats, uses: DocumentUses, shuffles: int, seed: int) -> tuple[Floats, Floats]:
    """The coefficients, and for each but the intercept its effect, interval and p, or NaN if few units bear on it."""
    random, figures = np.random.default_rng(seed), np.full((design.shape[1], 4), np.nan)
    fit = ClusteredFit(design, uses.vectors, uses.weights, uses.unit)
    for column in (1 + np.flatnonzero(fit.freedom[1:] >= _LEAST_FREEDOM)).tolist():
        figures[column] = *fit.effect(column), fit.p(column, shuffles, random)
    return fit.coefficients, figures[1:]


def _untested(terms: Terms, kind: str) -> list[str]:
    if not len(untested := terms.term[np.isnan(terms.p)]):
        return []
    names = ", ".join(untested[:8]) + f" and {len(untested) - 8} more" * (len(untested) > 8)
    note = f"Too few {kind} bear on {names} to tell an effect from chance"
    if len(untested) == len(terms.term):
        raise ValueError(
            f"{note}. Each level needs the word in about {FEWEST_UNITS} of them. Merge rare levels, pool several "
            "words, or choose a finer unit."
        )
    warn(f"{note}.", CoverageWarning)
    return [f"{note}, so none is given."]
