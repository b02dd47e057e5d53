"""Preposition supersenses, inferred from substitutes and from look-alike sentences."""
