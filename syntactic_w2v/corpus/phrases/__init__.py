"""Multiword terms: found by syntax or given, matched in a corpus, and merged into single words."""
