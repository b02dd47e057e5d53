"""What is asked, and how answers become labels. Nothing here needs Django."""
