"""Complaints on a page and on paper."""
