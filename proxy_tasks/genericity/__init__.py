"""What words and clauses refer to, as real-valued scores (Govindarajan, Van Durme and White 2019)."""
