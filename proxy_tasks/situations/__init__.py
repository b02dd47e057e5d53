"""Situation entities: the type of each clause."""
