// The item's sentence, with other words in the place of its target.

import { el } from "../dom.js";
import { marked } from "../item.js";

const BLANK = "\u2003\u2003\u2003";

export function rewritten({ text, marks: [{ start, end }] }, options = []) {
  const characters = [...text];
  const [before, original, after] = [[0, start], [start, end], [end]].map((cut) => characters.slice(...cut).join(""));

  function sentence(words) {
    // "In May" becomes "During May", and "Ann's" does not become "Annof".
    const cased = /^\p{Lu}/u.test(original) ? words.replace(/^./u, (first) => first.toUpperCase()) : words;
    const lead = /[\p{L}\p{N}]$/u.test(before) && !/^['’]/.test(words) ? `${before} ` : before;
    const mark = { start: [...lead].length, end: [...lead + cased].length, role: "target" };
    return marked({ text: lead + cased + after, marks: [mark] });
  }

  const line = el("p", { dir: "auto" });
  // An unseen copy holds room for the longest option, so that nothing moves under the pointer.
  const longest = options.reduce((a, b) => (b.length > a.length ? b : a), BLANK);
  const room = el("p.room", { ariaHidden: "true" }, ...sentence(longest));
  const show = (words = "") => line.replaceChildren(...sentence(words.trim() || BLANK));
  show();
  return { element: el("div.rewritten", {}, el("small", {}, "It would read"), line, room), show };
}
