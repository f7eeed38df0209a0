"""The two papers' experiments, rebuilt from the product's own parts."""
