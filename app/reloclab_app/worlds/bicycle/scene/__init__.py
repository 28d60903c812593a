"""The rider and the road, in 3D and in 2D."""
