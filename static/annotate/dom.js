export const byId = (id) => document.getElementById(id);

/** Build an element, as in el("p.hint", {dir: "auto"}, "words"). Strings are text, never HTML. */
export function el(selector, properties, ...children) {
  const [tag, className] = selector.split(".");
  const node = Object.assign(document.createElement(tag), className && { className }, properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const keycap = (key) => el("kbd", { ariaHidden: "true" }, key);

export const textField = (properties) =>
  el("input", { type: "text", dir: "auto", autocomplete: "off", autocapitalize: "off", ...properties });

/** The digit keys in the order of the keyboard's top row. */
export const DIGITS = [..."1234567890"];
