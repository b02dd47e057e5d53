"""How much a file may hold. Each limit is far above real data and stops a runaway file early."""

UNPACKED_BYTES = 1_000_000_000
ROWS = 10_000_000
LINES = 30_000_000
COLUMNS = 20_000
CELL_CHARACTERS = 1_000_000
LINE_CHARACTERS = 2_000_000
JSON_NESTING = 32
# A sheet is held in memory whole, as a rectangle that reaches its farthest cell.
SHEET_CELLS = 20_000_000
SENTENCE_WORDS = 2_000
