// Yes or no with a confidence, as ten stops that lie as the digit keys do.

import { DIGITS, el, keycap } from "../dom.js";
import { slider } from "./slider.js";

export function judgement({ name, columns: [verdict, confidence], confidences }, advance) {
  const stops = DIGITS.map((key, index) => {
    const [side, level] = index < 5 ? ["No", 4 - index] : ["Yes", index - 5];
    const answer = { [verdict]: side.toLowerCase(), [confidence]: level };
    const dot = el("i");
    dot.style.scale = (level + 2) / 6;
    return { label: side, face: [dot, keycap(key)], answer, words: `${side}, ${confidences[level].toLowerCase()}` };
  });
  const control = slider(name, stops, stops[0].words, stops[9].words);
  control.element.classList.add("judgement");
  return {
    ...control,
    value: () => stops[control.at]?.answer,
    fill(given) {
      control.set(stops.findIndex(({ answer }) =>
        answer[verdict] === given[verdict] && answer[confidence] === given[confidence]));
    },
    press(key) {
      if (!DIGITS.includes(key)) return control.nudge(key);
      control.set(DIGITS.indexOf(key));
      advance();
      return true;
    },
  };
}
