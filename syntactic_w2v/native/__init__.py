"""What native code shares: SIMD primitives, random numbers, padded rows and the reproducible schedule."""
