"""Forms for the pages."""
