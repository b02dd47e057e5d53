// One option or several. A long list gets a search field. An option with `marks` is a sentence.

import { DIGITS, el, keycap, textField } from "../dom.js";
import { marked } from "../item.js";
import { search } from "./search.js";
import { shuffled } from "./shuffled.js";

function searchField(rows, pick) {
  const field = textField({ ariaLabel: "Search the options", placeholder: "Search" });
  field.oninput = () => {
    const { found, best } = search(rows, field.value);
    for (const option of rows) {
      option.row.hidden = !found.includes(option);
      option.row.classList.toggle("best", option === best);
    }
  };
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !field.value) return;
    event.preventDefault();
    const { best } = search(rows, field.value);
    if (!best) return;
    field.value = "";
    field.oninput();
    pick(best);
  };
  return field;
}

export function choice({ kind, name, options, none, searchable = options.length > 9 }, advance, { lease } = {}) {
  const sentences = options.some(({ marks }) => marks);
  // Sentences come best first, and people would learn to pick the first. The last option is "none".
  if (sentences) options = [...shuffled(options.slice(0, -1), lease), options.at(-1)];
  const several = kind === "multi_choice";
  const yesNo = options.map(({ value }) => value.toLowerCase()).sort().join() === "no,yes";
  const rows = [...options, ...(none ? [{ label: none }] : [])].map((option, index) => {
    const { value, label, marks, hint = "" } = option;
    const isNone = value === undefined || (sentences && !marks);
    const key = isNone ? "0" : index < 9 && DIGITS[index];
    const keys = [key, yesNo && value?.[0].toLowerCase()].filter(Boolean);
    const input = el("input", { type: several ? "checkbox" : "radio", name });
    const words = el("span", { dir: "auto" }, ...marked({ text: label, marks }), hint && el("small", {}, hint));
    const row = el("label.option", {}, input, words, ...keys.map((key) => keycap(key.toUpperCase())));
    row.classList.toggle("sentence", Boolean(marks));
    return { value, label, hint, keys, input, row };
  });
  const noneRow = none && rows.at(-1);
  for (const option of rows) {
    option.input.onchange = () => {
      for (const other of rows) if ((other === noneRow) !== (option === noneRow)) other.input.checked = false;
    };
  }

  function pick({ input, row }) {
    input.click();
    row.scrollIntoView({ block: "nearest" });
    if (!several) advance();
  }

  const field = searchable && searchField(rows, pick);
  const list = el("div.options", {}, ...rows.map(({ row }) => row));
  list.classList.toggle("wordy", sentences || rows.some(({ label, hint }) => hint || label.length > 18));
  return {
    element: el("div", {}, field && el("label.search", {}, field, keycap("/")), list),
    value() {
      const values = rows.filter(({ input }) => input.checked).map(({ value }) => value);
      if (values.length) return { [name]: noneRow?.input?.checked ? [] : several ? values : values[0] };
    },
    fill(answer) {
      const values = [answer[name] ?? []].flat();
      for (const { input, value } of rows) input.checked = values.includes(value);
      if (none) noneRow.input.checked = answer[name]?.length === 0;
    },
    press(key) {
      if (field && key === "/") return field.focus() ?? true;
      const option = rows.find(({ keys }) => keys.includes(key));
      if (option) pick(option);
      return option;
    },
  };
}
