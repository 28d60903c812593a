"""The worlds that an agent learns in."""
