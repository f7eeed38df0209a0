"""Sentences with offsets, tokens and word classes."""
