"""Grid worlds: the paper's Maze and Wick's sandbox."""
