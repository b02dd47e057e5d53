"""How much a file may hold. Each limit is far above real data and stops a runaway file early."""

UNPACKED_BYTES = 1_000_000_000
ROWS = 10_000_000
LINES = 30_000_000
COLUMNS = 20_000
CELL_CHARACTERS = 1_000_000
LINE_CHARACTERS = 2_000_000
JSON_NESTING = 32
# An array is held in memory whole, with a little more for each of its members.
JSON_ARRAY_BYTES = 250_000_000
JSON_ARRAY_COMMAS = 20_000_000
# A sheet is held in memory whole, as a rectangle that reaches its farthest cell.
SHEET_CELLS = 20_000_000
WORKBOOK_MEMORY_BYTES = 2_000_000_000
SENTENCE_WORDS = 2_000
ARCHIVE_MEMBERS = 500_000
# XML is held in memory as a tree, at many times its size.
SITENT_XML_BYTES = 10_000_000
FRAMENET_XML_BYTES = 50_000_000
# Characters of a text times those of the words sought in it.
SEARCH_STEPS = 100_000_000
