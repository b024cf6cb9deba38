"""Small random matrices in a kernel, to compare with the NumPy reference."""

import numpy as np
import pytest

from syntactic_w2v.models.word2vec.cpu._kernel import Chunk, Grid, Kernel
from syntactic_w2v.models.word2vec.cpu.backend import noise_tables
from syntactic_w2v.native.rows import padded_zeros

N_WORDS, N_CONTEXTS = 60, 40


class Trial:
    """Random matrices in a kernel. Negatives come from `masses`; by default they are all context 0."""

    def __init__(
        self,
        variant,
        size,
        *,
        negative=5,
        paths=None,
        pieces=None,
        locks=None,
        masses=None,
        blocks=1,
    ):
        self.size, self.random = size, np.random.default_rng(size)
        masses = np.eye(N_CONTEXTS)[0] if masses is None else masses
        heights = {
            "words": N_WORDS,
            "contexts": len(masses) * bool(negative),
            "nodes": paths and len(paths[0]) - 2,
        }
        self.padded = {name: padded_zeros(height, size) for name, height in heights.items() if height}
        for matrix in self.padded.values():
            matrix[:, :size] = self.random.normal(0, size**-0.25, (len(matrix), size))
        self.columns = (np.arange(len(masses)) % blocks).astype(np.uint8)
        self.rows, self.noise = (
            (np.arange(N_WORDS) % blocks).astype(np.uint8),
            noise_tables(masses, self.columns, blocks),
        )
        self.arguments = {
            **{name: self.padded.get(name) for name in heights},
            **{"variant": variant, "size": size, "locks": locks, "negative": negative, "paths": paths},
            **{
                "noise": self.noise[1],
                "noise_starts": self.noise[2],
                "stop": np.zeros(1, np.int32),
            },
            "pieces": pieces and (np.cumsum([0, *map(len, pieces)]), np.concatenate(pieces).astype(np.int32)),
        }
        self.kernel, self.start = Kernel(**self.arguments), self.now()

    def now(self):
        return {name: matrix[:, : self.size].copy() for name, matrix in self.padded.items()}

    def on_schedule(self, words, contexts, rate, seed=1, weights=1):
        weights = np.resize(np.uint8(weights), N_WORDS)
        grid = Grid(self.kernel, self.rows, self.columns, self.noise[0], weights)
        halves = zip(
            *(np.array_split(np.asarray(side, np.int32), 2) for side in (words, contexts)), strict=True
        )
        chunk = Chunk(
            grid, [grid.bucket(*half, 2 * seed + i) for i, half in enumerate(halves)], (rate, rate), seed
        )
        chunk.work(0, 1)
        return chunk.losses.sum()

    def check(self, loss, expected, tolerance):
        assert loss == pytest.approx(expected[0], rel=tolerance)
        for name, matrix in self.now().items():
            change = expected[1][name]
            np.testing.assert_allclose(
                matrix - self.start[name], change, atol=tolerance * abs(change).max() + 2e-6
            )
            assert not self.padded[name][:, self.size :].any()


def single(words, contexts):
    return [([word], context) for word, context in zip(words, contexts, strict=True)]
