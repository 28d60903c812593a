"""A grid's page in Map, and its panels."""
