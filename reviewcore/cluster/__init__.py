"""Scoring on a Dask cluster, and importing what it wrote. Only `workers` needs Dask."""
