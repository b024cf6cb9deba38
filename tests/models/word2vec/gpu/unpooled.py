"""A pytest plug-in for `python dev.py sanitize-gpu`, which shows the sanitizer where each of the GPU's arrays ends.

They are ordinarily pieces of a pool, where a stray access would go unnoticed.
"""

import cupy


class Unpooled(cupy.cuda.MemoryPool):
    def malloc(self, size):
        return cupy.cuda.MemoryPointer(cupy.cuda.Memory(size), 0)


cupy.cuda.MemoryPool = Unpooled
