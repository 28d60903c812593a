"""Exact values, scores and step-by-step planning, for any domain that has a `Model`."""
