"""A local stand-in for Mechanical Turk's sandbox.

It shares no code with Sluice's client, so that each is a check on the other.
"""
