// Finding options by their labels and hints.

/** The rows that hold every word typed, and the one among them that Enter takes. */
export function search(rows, text) {
  const typed = text.trim().toLowerCase();
  const words = typed.split(/\s+/);
  const found = rows.filter(({ label, hint }) => words.every((word) => `${label} ${hint}`.toLowerCase().includes(word)));
  const find = (test) => found.find(({ label }) => test(label.toLowerCase()));
  const best = find((label) => label === typed) ?? find((label) => label.startsWith(typed))
    ?? find((label) => label.includes(typed)) ?? found[0];
  return { found, best: typed ? best : undefined };
}
