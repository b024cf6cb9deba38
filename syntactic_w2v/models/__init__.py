"""Pairs to vectors. The models are imported from the top of the package."""
