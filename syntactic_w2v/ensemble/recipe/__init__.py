"""One call that trains several views of each word and fuses them."""

from .blend import train_recipe

__all__ = ["train_recipe"]
