"""Ren & Zhang's detector, its calibration and its explanations."""
