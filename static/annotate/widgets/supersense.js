// A scene role and a function, each searched for in one hierarchy. An empty function follows the role.

import { el, keycap, textField } from "../dom.js";
import { search } from "./search.js";

function hierarchy(name, options) {
  const rows = [];
  for (const { value: label, hint, parent } of options) {
    const above = rows.find((row) => row.label === parent);
    const ancestors = above ? [...above.ancestors, above] : [];
    const badge = el("em");
    const element = el("div", { id: `${name}-${label}`, role: "option" }, el("b", {}, label), " ", el("small", {}, hint), badge);
    element.style.setProperty("--depth", ancestors.length);
    rows.push({ label, hint, ancestors, badge, element });
  }
  return rows;
}

export function supersense({ name, options }) {
  const rows = hierarchy(name, options);
  const list = el("div.hierarchy", { id: `${name}-list`, role: "listbox", tabIndex: -1 }, ...rows.map((row) => row.element));
  const named = (text) => rows.find(({ label }) => label.toLowerCase() === text.trim().toLowerCase());
  const halves = [["Scene role", "/"], ["Function", "Tab"]].map(([title, key]) => {
    const input = textField({ role: "combobox", ariaLabel: title, ariaAutoComplete: "list", spellcheck: false });
    input.setAttribute("aria-controls", list.id);
    const path = el("small");
    return { title, input, path, element: el("label", {}, title, " ", keycap(key), input, path) };
  });
  const [role, func] = halves;
  const textOf = (half) => half.input.value.trim() || role.input.value.trim();
  // The half that the list is for, the rows that match what was typed there, and the one that Enter takes.
  let active = role, found, outlined;

  function reveal({ element: { offsetTop, offsetHeight } }) {
    list.scrollTop = offsetTop - (list.clientHeight - offsetHeight) / 2;
  }

  function outline(row) {
    outlined = row;
    for (const other of rows) other.element.classList.toggle("best", other === row);
    for (const { input } of halves) input.removeAttribute("aria-activedescendant");
    if (!row) return;
    active.input.setAttribute("aria-activedescendant", row.element.id);
    reveal(row);
  }

  function refresh(typed = "") {
    const result = search(rows, typed);
    found = result.found;
    const chosen = halves.map((half) => named(textOf(half)));
    for (const row of rows) {
      // A match keeps its ancestors in view, since its place is half of its meaning.
      row.element.hidden = !found.some((match) => match === row || match.ancestors.includes(row));
      row.element.classList.toggle("above", !found.includes(row));
      row.element.ariaSelected = row === chosen[halves.indexOf(active)];
      row.badge.textContent = ["role", "function"].filter((_, index) => chosen[index] === row).join(" and ");
    }
    halves.forEach((half, index) => {
      half.input.ariaExpanded = half === active && found.length > 0;
      half.path.textContent = chosen[index] ? [...chosen[index].ancestors, chosen[index]].map((row) => row.label).join(" › ") : "";
    });
    role.input.placeholder = "Search";
    func.input.placeholder = chosen[0] ? `${chosen[0].label}, as the role` : "Same as the role";
    list.ariaLabel = `${active.title}s`;
    list.classList.toggle("unmatched", !found.length);
    outline(result.best);
  }

  function pick(row) {
    active.input.value = active === func && row === named(role.input.value) ? "" : row.label;
    // Typing again starts a new search.
    if (document.activeElement === active.input) active.input.select();
    refresh();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function onkeydown(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.isComposing || event.defaultPrevented) return;
    if (step) {
      const at = found.indexOf(outlined ?? named(textOf(active)));
      outline(found[Math.max(0, Math.min(at + step, found.length - 1))]);
    } else if (outlined && ["Enter", "Tab"].includes(event.key)) {
      const row = outlined;
      pick(row);
      reveal(row);
    } else return;
    if (event.key !== "Tab") event.preventDefault();
  }

  for (const half of halves) {
    const { input } = half;
    Object.assign(input, { onkeydown, oninput: () => refresh(input.value) });
    input.onfocus = () => {
      active = half;
      input.select();
      refresh(named(input.value) ? "" : input.value);
      if (named(textOf(half))) reveal(named(textOf(half)));
    };
  }
  for (const row of rows) {
    row.element.onclick = () => {
      // The row stays under the pointer while the whole list comes back around it.
      const place = row.element.offsetTop - list.scrollTop;
      pick(row);
      list.scrollTop = row.element.offsetTop - place;
    };
    row.element.onmousedown = (event) => event.preventDefault();
  }

  const keys = el("p.keyboard", {}, keycap("↑"), " ", keycap("↓"), " move, ", keycap("Enter"), " takes the outlined one");
  return {
    element: el("div.supersense", {}, role.element, func.element, list, keys),
    entry: role.input,
    value() {
      const texts = [role.input.value.trim(), textOf(func)];
      if (texts[1]) return { [name]: texts.map((text) => named(text)?.label ?? text).join("|") };
    },
    fill(answer) {
      const [first = "", second = ""] = answer[name]?.split("|") ?? [];
      role.input.value = first;
      func.input.value = second === first ? "" : second;
      refresh();
    },
    problem() {
      const bad = halves.find((half) => !named(half === role ? role.input.value : textOf(half)));
      if (bad) return { message: `Pick the ${bad.title.toLowerCase()} from the list.`, at: bad.input };
    },
    press: (key) => key === "/" && (role.input.focus() ?? true),
  };
}
