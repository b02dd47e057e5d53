// One line of the annotator's own.

import { el, textField } from "../dom.js";

export function paraphrase({ name, most }) {
  const input = textField({ maxLength: most, placeholder: "Such as “a wall made of stone”" });
  input.setAttribute("aria-labelledby", `prompt-${name}`);
  return {
    element: el("div.element", {}, el("div.search", {}, input)),
    entry: input,
    value: () => (input.value.trim() ? { [name]: input.value.trim() } : null),
    fill: (answer) => (input.value = answer[name] ?? ""),
  };
}
