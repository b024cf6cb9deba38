"""Vectors with planted analogies, and a plain evaluator to check answers against."""

from itertools import permutations
from types import SimpleNamespace

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from syntactic_w2v.evaluation import Analogies


def keyed(vectors):
    """KeyedVectors of a `{word: vector}` mapping."""
    matrix = np.array(list(vectors.values()), np.float32)
    result = KeyedVectors(matrix.shape[1])
    result.add_vectors(list(vectors), matrix)
    return result


def as_sparse(vectors):
    return SimpleNamespace(
        index_to_key=vectors.index_to_key,
        key_to_index=vectors.key_to_index,
        vectors=sparse.csr_array(vectors.vectors),
    )


def crossed(**pairs):
    """A question for every two pairs of each category; pair n of `name` is `name_xn` and `name_yn`."""
    return Analogies(
        {
            name: [
                (f"{name}_x{i}", f"{name}_y{i}", f"{name}_x{j}", f"{name}_y{j}")
                for i, j in permutations(range(count), 2)
            ]
            for name, count in pairs.items()
        }
    )


def planted(noise, *, pairs=8, others=700, size=16, seed=0):
    """Each category's second words are its first words plus one offset, plus the category's `noise`."""
    random = np.random.default_rng(seed)
    vectors = {}
    for name, level in noise.items():
        offset = random.normal(size=size)
        for n in range(pairs):
            first = vectors[f"{name}_x{n}"] = random.normal(size=size)
            vectors[f"{name}_y{n}"] = first + offset + level * random.normal(size=size)
    vectors |= {f"other{n}": random.normal(size=size) for n in range(others)}
    words = random.permutation(list(vectors)).tolist()
    return keyed({word: vectors[word] * random.uniform(0.7, 1.4) for word in words})


def without(vectors, *words):
    return keyed({word: vectors[word] for word in vectors.index_to_key if word not in words})


def unit(vectors, word):
    return vectors[word].astype(float) / np.linalg.norm(vectors[word])


def nearest_word(vectors, query, excluded):
    return next(word for word, _ in vectors.similar_by_vector(query, topn=4) if word not in excluded)
