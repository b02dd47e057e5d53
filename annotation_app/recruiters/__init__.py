"""The ways of recruiting."""
