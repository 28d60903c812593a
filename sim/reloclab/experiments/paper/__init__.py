"""Reproducing Mihalkova and Mooney's paper: its experiments, figures and claims."""
