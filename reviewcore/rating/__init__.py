"""Ratings from text, Jin et al.'s joint model and aspect imputation."""
