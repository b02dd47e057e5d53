// A whole number between two labelled ends. Typing the number sets it.

import { slider } from "./slider.js";

export function scale({ name, minimum, maximum, low, high }, advance) {
  const stops = Array.from({ length: maximum - minimum + 1 }, (_, index) => ({ label: `${minimum + index}` }));
  const control = slider(name, stops, low || `${minimum}`, high || `${maximum}`);
  let typed = "";
  control.entry.onblur = () => (typed = "");
  return {
    ...control,
    value: () => (control.at === null ? null : { [name]: minimum + control.at }),
    fill(answer) {
      typed = "";
      control.set((answer[name] ?? NaN) - minimum);
    },
    press(key) {
      const starting = (text) => stops.filter(({ label }) => label.startsWith(text)).length;
      typed = [typed + key, key].find(starting) ?? "";
      if (!typed) return control.nudge(key);
      control.set(stops.findIndex(({ label }) => label === typed));
      // Move on once no further digit could follow.
      if (control.at !== null && starting(typed) === 1) advance();
      return true;
    },
  };
}
