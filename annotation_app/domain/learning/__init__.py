"""A study's models: training them, their reports, and putting them to work."""
