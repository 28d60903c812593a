"""Worlds that are given as a table of outcomes."""
