// A lower and an upper bound on a length of time, over a log-scale timeline.

import { el, textField } from "../dom.js";

const SHORT = { secs: "second", mins: "minute", hr: "hour", hrs: "hour", wk: "week", wks: "week",
  mos: "month", yr: "year", yrs: "year" };
const spell = (count, { name }) => `${count} ${name}${count === 1 ? "" : "s"}`;
// Sixty seconds and one minute may differ in the last bit.
const exceeds = (lower, upper) => lower > upper * (1 + 1e-12);

/** Read "3 weeks", "3w", "1.5 hrs" or "an hour" as {count, unit, minutes}, or say why not. */
function parse(text, units) {
  const plain = text.trim().toLowerCase().replace(/^(an?|one) /, "1 ").replace(/^half an? /, "0.5 ");
  // A comma separates thousands in "1,500" and decimals in "1,5".
  const digits = /^[1-9]\d{0,2}(,\d{3})+(?!\d)/.test(plain) ? plain.replaceAll(",", "") : plain.replace(",", ".");
  const [, number, word] = digits.match(/^(\d+|\d*\.\d{1,6})\s*([a-z]*)\.?$/) ?? [];
  if (!number) return { message: "Give a number and a unit, such as 3 weeks." };
  const count = Number(number);
  const [unit, rival] = units.filter(({ name }) => SHORT[word] === name || `${name}s`.startsWith(word));
  if (word === "m") return { count, message: "Minutes or months? Type min or mo." };
  if (!unit || rival) return { count, message: "Add a unit, from seconds to years." };
  const minutes = count * unit.minutes;
  if (!minutes) return { count, message: "Give more than zero." };
  if (minutes > 1e6 * units.at(-1).minutes) return { count, message: "Give at most 1,000,000 years." };
  return { count, unit, minutes };
}

function timeline(units) {
  const century = { name: "century", minutes: 100 * units.at(-1).minutes };
  // On a phone there is no room for a label between day and month.
  const ticks = [...units.filter(({ name }) => name !== "week"), century];
  const log = (minutes) => Math.log(minutes / ticks[0].minutes);
  const place = (minutes) => 100 * Math.max(0, Math.min(1, log(minutes) / log(century.minutes)));
  const range = el("i");
  const element = el("div.timeline", { ariaHidden: "true" }, range);
  for (const { name, minutes } of ticks) {
    element.appendChild(el("span", {}, name)).style.left = `${place(minutes)}%`;
  }
  function draw(lengths) {
    range.hidden = !lengths.length;
    range.classList.toggle("reversed", exceeds(...lengths));
    range.style.left = `${place(Math.min(...lengths))}%`;
    range.style.right = `${100 - place(Math.max(...lengths))}%`;
  }
  return { element, draw };
}

export function duration({ columns, units }) {
  const line = timeline(units);
  // With the units a tap away, a phone needs only its number pad.
  const inputMode = matchMedia("(pointer: coarse)").matches ? "decimal" : "text";
  const bounds = ["At least", "At most"].map((label, index) => {
    const input = textField({ name: columns[index], inputMode, spellcheck: false, oninput: refresh });
    input.placeholder = inputMode === "text" ? "number and unit" : "number, then tap a unit";
    const read = () => parse(input.value, units);
    const buttons = units.map((unit) => {
      function onclick() {
        input.value = spell(read().count || 1, unit);
        refresh();
      }
      return el("button", { type: "button", tabIndex: -1, onclick }, unit.name);
    });
    const element = el("div.bound", {}, el("label", {}, label, input), el("div.units", {}, ...buttons));
    return { input, read, buttons, element };
  });

  function refresh() {
    for (const { read, buttons } of bounds) {
      buttons.forEach((button, index) => (button.ariaPressed = units[index] === read().unit));
    }
    line.draw(bounds.map(({ read }) => read().minutes).filter(Boolean));
  }

  const [lower, upper] = bounds;
  return {
    element: el("div.duration", {}, lower.element, upper.element, line.element),
    entry: lower.input,
    value() {
      if (!bounds.some(({ input }) => input.value.trim())) return null;
      return Object.fromEntries(bounds.map(({ input, read }) => {
        const { count, unit } = read();
        return [input.name, unit ? spell(count, unit) : input.value];
      }));
    },
    fill(answer) {
      for (const { input } of bounds) input.value = answer[input.name] ?? "";
      refresh();
    },
    // Typing a number after Esc goes back into a field.
    press: (key) => /^\d$/.test(key) && (lower.input.value ? upper : lower).input.focus(),
    problem() {
      const bad = bounds.find(({ read }) => read().message);
      if (bad) return { ...bad.read(), at: bad.input, missing: !bad.input.value };
      if (exceeds(lower.read().minutes, upper.read().minutes)) {
        return { message: "“At least” cannot be longer than “At most”.", at: upper.input };
      }
    },
  };
}
