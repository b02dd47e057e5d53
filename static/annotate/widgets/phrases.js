// Words of the annotator's own. Each filled field brings up the next.

import { el, keycap, textField } from "../dom.js";
import { rewritten } from "./rewritten.js";

/** A phrase as the server stores it. */
export const fold = (text) => text.trim().replace(/\s+/g, " ").toLowerCase().replaceAll("’", "'");

/** The fields alone, as a widget with `inputs` and no element. `preview` shows the one in use. */
export function phraseFields({ name, most, replaces }, preview, invitation) {
  const inputs = Array.from({ length: most }, (_, index) => {
    const placeholder = index ? "Another? (optional)" : invitation;
    const input = textField({ ariaLabel: `Answer ${index + 1}`, placeholder, maxLength: 200, oninput: refresh });
    for (const type of ["input", "focus"]) input.addEventListener(type, () => preview?.show(input.value));
    return input;
  });

  function refresh() {
    const last = inputs.findLastIndex(({ value }) => value);
    inputs.forEach((input, index) => (input.hidden = index > last + 1 && input !== document.activeElement));
  }

  return {
    inputs,
    written: () => inputs.map(({ value }) => value.trim()).filter(Boolean),
    fill(answer) {
      inputs.forEach((input, index) => (input.value = answer[name]?.[index] ?? ""));
      preview?.show(inputs[0].value);
      refresh();
    },
    problem() {
      const folded = inputs.map(({ value }) => fold(value));
      const index = folded.findIndex((words, at) => words && (words === replaces || folded.indexOf(words) < at));
      if (index < 0) return;
      const fault = folded[index] === replaces ? "is already in the sentence. Give something else" : "is given twice";
      return { message: `“${folded[index]}” ${fault}.`, at: inputs[index] };
    },
  };
}

export function phrases(question, advance, { item }) {
  const { name, none, replaces } = question;
  const preview = replaces ? rewritten(item) : null;
  const { inputs, written, problem, fill: fillFields } = phraseFields(question, preview, "Type here");
  const nothing = el("input", { type: "checkbox", onchange: () => fill(nothing.checked ? { [name]: [] } : {}) });
  for (const input of inputs) input.addEventListener("input", () => (nothing.checked = false));
  // No replacement starts with a zero, so that key need not wait for Esc.
  inputs[0].onbeforeinput = (event) => {
    if (replaces && !written().length && press(event.data)) event.preventDefault();
  };

  function fill(answer) {
    fillFields(answer);
    nothing.checked = answer[name]?.length === 0;
  }

  function press(key) {
    if (!none || key !== "0") return false;
    nothing.click();
    if (nothing.checked) advance();
    return true;
  }

  const noneRow = none && el("label.option", {}, nothing, el("span", { dir: "auto" }, none), keycap("0"));
  return {
    element: el("div", {}, preview?.element, el("div.options", {}, ...inputs, noneRow)),
    entry: inputs[0],
    value: () => (nothing.checked || written().length ? { [name]: written() } : null),
    fill,
    problem,
    press,
  };
}
