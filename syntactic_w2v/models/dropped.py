"""Telling the user of words that are frequent enough, and yet get nothing from a model."""

import logging


def report_dropped(logger: logging.Logger, words: list[str]) -> None:
    if len(words) == 1:
        logger.warning("%r has no pair, and so no vector.", words[0])
    elif words:
        logger.warning("%s words, such as %r, have no pair, and so no vector.", f"{len(words):,}", words[0])
