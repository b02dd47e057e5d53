// A whole number between two labelled ends. Typing the number sets it.

import { slider } from "./slider.js";

export function scale({ name, minimum, maximum, low, high }, advance) {
  const stops = Array.from({ length: maximum - minimum + 1 }, (_, index) => ({ label: `${minimum + index}` }));
  const control = slider(name, stops, low || `${minimum}`, high || `${maximum}`);
  let typed = 0;
  control.entry.onblur = () => (typed = 0);
  return {
    ...control,
    value: () => (control.at === null ? null : { [name]: minimum + control.at }),
    fill(answer) {
      typed = 0;
      control.set((answer[name] ?? NaN) - minimum);
    },
    press(key) {
      if (!/^\d$/.test(key)) return control.nudge(key);
      if (key > maximum) return true;
      const longer = typed * 10 + Number(key);
      typed = longer <= maximum ? longer : Number(key);
      control.set(typed - minimum);
      // Move on once no further digit could follow.
      if (control.at !== null && (typed === 0 || typed * 10 > maximum)) advance();
      return true;
    },
  };
}
