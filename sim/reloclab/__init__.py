"""Reinforcement learning with relocation."""
