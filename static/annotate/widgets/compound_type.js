// A choice that a dropped compound does without.

import { choice } from "./choice.js";

export function compound_type(question, advance, view) {
  const widget = choice(question, advance, view);
  return { ...widget, value: () => (document.querySelector(".drop :checked") ? {} : widget.value()) };
}
