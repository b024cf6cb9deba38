"""What the trained models share: SIMD primitives, padded rows and the reproducible schedule."""
