"""Building and measuring the models. Scoring never imports this package."""
