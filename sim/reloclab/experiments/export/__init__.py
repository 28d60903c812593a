"""Figures, tables and sheets."""
