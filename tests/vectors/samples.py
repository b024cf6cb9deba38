import numpy as np
from gensim.models import KeyedVectors


def keyed(keys, rows):
    vectors = KeyedVectors(np.shape(rows)[1])
    vectors.add_vectors(keys, np.array(rows, np.float32))
    return vectors
