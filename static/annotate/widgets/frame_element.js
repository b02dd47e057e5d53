// Accept the proposed frame element, search the head's frames for another, or drop the compound.

import { el, keycap, textField } from "../dom.js";
import { marked } from "../item.js";
import { search } from "./search.js";

const spaced = (name) => name.replaceAll("_", " ");

function heading(label) {
  const [frame, element] = label.split(".").map(spaced);
  return [el("b", {}, element), ` in the frame ${frame}`];
}

/** An example has the element's words in square brackets. */
const example = (text) =>
  el("small", {}, "“", ...text.split(/\[(.*?)\]/).map((piece, index) => (index % 2 ? el("mark", {}, piece) : piece)), "”");

function picker(name, frames, pick) {
  const rows = [];
  const groups = frames.map((frame) => {
    const title = el("div", { role: "presentation" }, el("b", {}, spaced(frame.name)), " ", el("small", {}, frame.gloss));
    const members = frame.elements.map(([element, gloss]) => {
      const value = `${frame.name}.${element}`;
      const node = el("div", { id: `${name}-${value}`, role: "option" }, spaced(element), " ", el("small", {}, gloss));
      node.style.setProperty("--depth", 1);
      const row = { value, gloss, node, label: spaced(element), hint: `${spaced(frame.name)} ${gloss}` };
      node.onclick = () => pick(row);
      return row;
    });
    rows.push(...members);
    return { title, members };
  });
  const nodes = groups.flatMap(({ title, members }) => [title, ...members.map(({ node }) => node)]);
  const list = el("div.hierarchy", { id: `${name}-list`, role: "listbox", ariaLabel: "Frame elements", tabIndex: -1 }, ...nodes);
  const field = textField({ role: "combobox", ariaLabel: "Search the elements", placeholder: "Search, or use ↓", ariaExpanded: true });
  field.setAttribute("aria-controls", list.id);
  let found = rows, outlined;

  function outline(row) {
    outlined = row;
    for (const other of rows) other.node.classList.toggle("best", other === row);
    if (!row) return field.removeAttribute("aria-activedescendant");
    field.setAttribute("aria-activedescendant", row.node.id);
    list.scrollTop = row.node.offsetTop - (list.clientHeight - row.node.offsetHeight) / 2;
  }

  field.oninput = () => {
    const result = search(rows, spaced(field.value).replaceAll(".", " "));
    found = result.found;
    for (const row of rows) row.node.hidden = !found.includes(row);
    for (const { title, members } of groups) title.hidden = members.every(({ node }) => node.hidden);
    list.classList.toggle("unmatched", !found.length);
    // With a frame's name typed too, the element that is named beats one whose gloss mentions it.
    const typed = ` ${spaced(field.value).replaceAll(".", " ").toLowerCase()} `;
    const named = found.filter(({ label }) => typed.includes(` ${label.toLowerCase()} `));
    outline(named.sort((a, b) => b.label.length - a.label.length)[0] ?? result.best);
  };
  field.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.isComposing || event.defaultPrevented) return;
    if (step) outline(found[Math.max(0, Math.min(found.indexOf(outlined) + step, found.length - 1))]);
    else if (event.key !== "Enter") return;
    else if (outlined) pick(outlined);
    event.preventDefault();
  };
  return { rows, field, element: el("div", {}, el("label.search", {}, field), list) };
}

export function frame_element({ name, frames }, advance, { item: { source, proposal }, answer }) {
  function option(key, value, selector, ...words) {
    const input = el("input", { type: "radio", name, onchange: show });
    const text = el("span", {}, ...words);
    return { key, value, input, text, row: el(selector, {}, input, text, keycap(key)) };
  }

  const accept = proposal && option("1", proposal.label, "label.option",
    "Accept: ", ...heading(proposal.label), el("small", {}, proposal.definition), ...proposal.examples.map(example));
  const other = frames.length > 0 && option(proposal ? "2" : "1", null, "label.option");
  const options = [
    accept,
    other,
    !proposal && option("9", "none", "label.option", "It is a compound, but no element fits"),
    option("0", "drop", "label.drop", "Drop it", el("small", {}, "Nobody would say it, or the link is far-fetched.")),
  ].filter(Boolean);
  options.at(-1).row.classList.add("option");

  const isProposed = (frame) => Boolean(proposal?.label.startsWith(`${frame.name}.`));
  const ordered = [...frames].sort((a, b) => isProposed(b) - isProposed(a));
  const { rows, field, element: choosing } = picker(name, ordered, ({ value }) => {
    fill({ [name]: value });
    advance();
  });
  // No element's name has a digit, so those keys need not wait for Esc.
  field.onbeforeinput = (event) => {
    if (!field.value && press(event.data)) event.preventDefault();
  };

  /** The list is open while it is being chosen from, and to begin with if nothing is proposed. */
  function show() {
    const checked = options.find(({ input }) => input.checked);
    choosing.hidden = !other || (checked ? checked !== other || Boolean(other.value) : Boolean(proposal));
  }

  function fill(answer) {
    const value = answer[name];
    if (other) {
      const chosen = value !== proposal?.label && rows.find((row) => row.value === value);
      other.value = chosen ? value : null;
      const invitation = proposal ? "Choose another element or frame…" : "Choose an element…";
      other.text.replaceChildren(...(chosen ? [...heading(value), el("small", {}, chosen.gloss)] : [invitation]));
    }
    for (const one of options) one.input.checked = one.value === value;
    show();
  }

  function choose() {
    fill({});
    other.input.checked = true;
    show();
    field.select();
    field.focus({ preventScroll: true });
    choosing.scrollIntoView({ block: "nearest" });
  }

  function press(key) {
    const one = key === "/" ? other : options.find((one) => one.key === key);
    if (!one) return false;
    if (one === other) choose();
    else {
      fill({ [name]: one.value });
      one.row.closest("fieldset").focus({ preventScroll: true });
      if (one.value !== "drop") advance();
    }
    return true;
  }

  if (other) other.input.onclick = choose;
  const listed = options.flatMap((one) => (one === other ? [one.row, choosing] : [one.row]));
  const sentence = source && el("p.sentence", { dir: "auto" }, el("span", {}, ...marked(source)));
  const list = el("div.options", {}, ...listed);
  list.classList.add("wordy");
  return {
    element: el("div.element", {}, sentence, list),
    entry: other && !proposal && !answer?.[name] ? field : undefined,
    value() {
      const value = options.find(({ input }) => input.checked)?.value;
      if (value) return { [name]: value };
    },
    fill,
    press,
  };
}
