// One option or several. A long list gets a search field.

import { DIGITS, el, keycap, textField } from "../dom.js";

function searchField(rows, pick) {
  const search = textField({ ariaLabel: "Search the options", placeholder: "Search" });
  let best;
  search.oninput = () => {
    const words = search.value.trim().toLowerCase();
    for (const { row, label, hint } of rows) row.hidden = !`${label} ${hint}`.toLowerCase().includes(words);
    const find = (test) => rows.find(({ label }) => test(label.toLowerCase()));
    best = words && (find((label) => label === words) ?? find((label) => label.startsWith(words))
      ?? rows.find(({ row }) => !row.hidden));
    for (const option of rows) option.row.classList.toggle("best", option === best);
  };
  search.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !search.value) return;
    event.preventDefault();
    const match = best;
    if (!match) return;
    search.value = "";
    search.oninput();
    pick(match);
  };
  return search;
}

export function choice({ kind, name, options, none }, advance) {
  const several = kind === "multi_choice";
  const yesNo = options.map(({ value }) => value.toLowerCase()).sort().join() === "no,yes";
  const rows = [...options, ...(none ? [{ label: none, key: "0" }] : [])].map((option, index) => {
    const { value, label, hint = "", key = index < 9 && DIGITS[index] } = option;
    const keys = [key, yesNo && value?.[0].toLowerCase()].filter(Boolean);
    const input = el("input", { type: several ? "checkbox" : "radio", name });
    const words = el("span", { dir: "auto" }, label, hint && el("small", {}, hint));
    const row = el("label.option", {}, input, words, ...keys.map((key) => keycap(key.toUpperCase())));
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

  const search = options.length > 9 && searchField(rows, pick);
  const list = el("div.options", {}, ...rows.map(({ row }) => row));
  list.classList.toggle("wordy", rows.some(({ label, hint }) => hint || label.length > 18));
  return {
    element: el("div", {}, search && el("label.search", {}, search, keycap("/")), list),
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
      if (search && key === "/") return search.focus() ?? true;
      const option = rows.find(({ keys }) => keys.includes(key));
      if (option) pick(option);
      return option;
    },
  };
}
