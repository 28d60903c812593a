"""The Bicycle in Watch."""
