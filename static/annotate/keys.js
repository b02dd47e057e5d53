// A key goes to the open dialog, else to the current question, else to the button that shows it.

import * as form from "./form.js";

function press(key, target) {
  const typing = target.type === "text";
  const dialog = document.querySelector("dialog[open]");
  if (key === "enter" && target.matches("button, a")) return false;
  if (dialog && typing) return false;
  if (!dialog && document.body.dataset.state === "item" && form.press(key, typing)) return true;
  const help = key === "f1" || (key === "?" && !(typing && target.value));
  if (typing && key !== "enter" && !help) return false;
  const button = [...document.querySelectorAll("[data-key]:not([hidden])")].find(
    (button) => button.dataset.key === (help ? "?" : key) && button.closest("dialog") === dialog);
  button?.click();
  return Boolean(button);
}

// Caught on the way down, so that a held key reaches no field or button of the next item.
addEventListener("keydown", (event) => {
  if (event.repeat && /^(\S|Enter)$/.test(event.key)) event.preventDefault();
}, true);

addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  // On French keyboards, among others, the digit row gives other characters without Shift.
  const key = /^Digit/.test(event.code) && !event.shiftKey ? event.code.at(-1) : event.key?.toLowerCase();
  if (press(key, event.target)) event.preventDefault();
});

// A clicked button leaves the focus where it was, so Enter still submits.
addEventListener("mousedown", (event) => {
  if (event.target.closest("button")) event.preventDefault();
});
