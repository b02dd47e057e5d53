// Words of the annotator's own. Each filled field brings up the next.

import { el, keycap, textField } from "../dom.js";

export function phrases({ name, most, none }, advance) {
  const inputs = Array.from({ length: most }, (_, index) =>
    textField({ ariaLabel: `Answer ${index + 1}`, maxLength: 200, oninput: refresh }));
  const nothing = el("input", { type: "checkbox", onchange: () => fill(nothing.checked ? { [name]: [] } : {}) });
  const written = () => inputs.map(({ value }) => value.trim()).filter(Boolean);

  function refresh() {
    const last = inputs.findLastIndex(({ value }) => value);
    inputs.forEach((input, index) => {
      input.hidden = index > last + 1 && input !== document.activeElement;
      input.placeholder = index ? "Another? (optional)" : "Type here";
    });
    if (last >= 0) nothing.checked = false;
  }

  function fill(answer) {
    inputs.forEach((input, index) => (input.value = answer[name]?.[index] ?? ""));
    nothing.checked = answer[name]?.length === 0;
    refresh();
  }

  const noneRow = none && el("label.option", {}, nothing, el("span", { dir: "auto" }, none), keycap("0"));
  return {
    element: el("div.options", {}, ...inputs, noneRow),
    entry: inputs[0],
    value: () => (nothing.checked || written().length ? { [name]: written() } : null),
    fill,
    press(key) {
      if (!none || key !== "0") return false;
      nothing.click();
      if (nothing.checked) advance();
      return true;
    },
  };
}
