"""A whole site in one zip file, which restores on either database. `archive` describes the file."""
