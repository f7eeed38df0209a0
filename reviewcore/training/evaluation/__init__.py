"""Measuring the models, on rows that none of them has learnt from."""
