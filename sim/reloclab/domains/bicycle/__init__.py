"""The bicycle of Randløv and Alstrøm (1998), in a lane."""
