"""Experiments: their files, runs, results, statistics and figures."""
