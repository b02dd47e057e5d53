"""Plain functions that pages, the API, commands and jobs all call."""
