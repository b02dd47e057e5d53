"""Noun compounds, interpreted as frame elements."""
