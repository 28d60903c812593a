"""Value iteration, policy evaluation and policy iteration on the map, step by step."""
