"""The results folder and its runs."""
