"""The Bicycle in Map."""
