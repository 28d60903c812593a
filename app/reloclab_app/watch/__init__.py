"""The Watch workspace: one run, or a race of two, as it learns."""
