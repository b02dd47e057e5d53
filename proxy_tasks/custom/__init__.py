"""Tasks whose questions the lead writes."""
