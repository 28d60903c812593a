"""The Bicycle in Watch: the ride in 3D or 2D, its gauges and timeline, and a slice of the policy."""
