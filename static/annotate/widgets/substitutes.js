// Replacements to tick, in a random order, and room to write in others.

import { el, keycap } from "../dom.js";
import { choice } from "./choice.js";
import { fold, phraseFields } from "./phrases.js";
import { rewritten } from "./rewritten.js";
import { shuffled } from "./shuffled.js";

export function substitutes({ name, columns, options, none, most, replaces }, advance, { item, lease }) {
  const order = shuffled(options, lease);
  const preview = rewritten(item, order);
  const offered = order.map((value) => ({ value, label: value }));
  const ticks = choice({ kind: "multi_choice", name, options: offered, none, searchable: false }, advance);
  const own = phraseFields({ name, most: Math.max(most - order.length, 1), replaces }, preview, "Or write your own");
  const boxes = [...ticks.element.querySelectorAll("input")];
  const ticked = () => ticks.value()?.[name];
  const nothingFits = () => ticked()?.length === 0;

  boxes.forEach((box, index) => {
    const show = () => preview.show(order[index]);
    box.onfocus = box.onclick = box.parentElement.onpointermove = show;
  });
  ticks.element.onchange = () => nothingFits() && own.fill({});
  for (const input of own.inputs) input.addEventListener("input", () => nothingFits() && ticks.fill({}));

  const writeIn = el("div.options", {}, ...own.inputs, keycap("W"));
  const keys = el("p.keyboard", {}, keycap("←"), " ", keycap("→"), " try each one, ", keycap("Space"), " ticks it");
  return {
    element: el("div.substitutes", {}, preview.element, ticks.element, writeIn, order.length && keys),
    entry: order.length ? undefined : own.inputs[0],
    value() {
      const given = [...new Set([...ticked() ?? [], ...own.written().map(fold)])];
      if (given.length || nothingFits()) return { [name]: given, [columns[1]]: order };
    },
    fill(answer) {
      ticks.fill(answer);
      own.fill({ [name]: answer[name]?.filter((words) => !order.includes(words)) });
      preview.show(answer[name]?.[0]);
    },
    problem: own.problem,
    press(key) {
      const step = { arrowleft: -1, arrowright: 1 }[key];
      const at = boxes.indexOf(document.activeElement);
      if (step) boxes.at(at < 0 ? Math.min(step, 0) : (at + step) % boxes.length)?.focus();
      else if (key === "w") (own.inputs.find(({ value }) => !value) ?? own.inputs[0]).focus();
      else return ticks.press(key);
      return true;
    },
  };
}
