"""The tools that change a map."""
