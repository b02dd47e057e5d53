// The steps around the items: consent, feedback on practice, and the way back to a marketplace.

import { request } from "./api.js";
import { byId, el } from "./dom.js";
import { named } from "./item.js";

document.head.append(el("link", { rel: "stylesheet", href: new URL("steps.css", import.meta.url) }));

function consent(html, hold) {
  const text = el("div.consent", { dir: "auto", innerHTML: html });
  for (const link of text.querySelectorAll("a")) link.target = "_blank";
  const reply = (agree) => async () => {
    byId("steps").replaceChildren();
    hold(await request("consent", { agree }));
  };
  return [text, el("div.choices", {},
    el("button", { onclick: reply(false) }, "I do not agree"),
    el("button.primary", { onclick: reply(true) }, "I agree"))];
}

function exit({ advice, code, url, form }) {
  const fields = Object.entries(form?.fields ?? {}).map(([name, value]) => el("input", { type: "hidden", name, value }));
  return [
    el("p.advice", {}, advice),
    code && el("p", {}, el("output", { id: "code" }, code)),
    url && el("a", { className: "button primary", href: url, rel: "noreferrer" }, `Continue to ${new URL(url).hostname}`),
    form && el("form", { method: "post", action: form.action }, ...fields, el("button.primary", {}, "Submit the HIT")),
  ];
}

export function showWayOn(view, hold) {
  byId("steps").replaceChildren(...(view.form ? consent(view.form, hold) : exit(view.exit)).filter(Boolean));
}

/** Resolves when they have read it. */
export function showFeedback({ passed, expected, explanation }, names) {
  const answers = expected.map(({ prompt, answer }) =>
    el("p", { dir: "auto" }, ...named(prompt, names), " ", el("b", {}, ...named(answer, names))));
  byId("feedback").append(el("div", { className: `verdict ${passed ? "right" : "wrong"}` },
    el("h2", {}, passed ? "That’s right" : "Not quite. Our answer:"),
    ...(passed ? [] : answers),
    explanation && el("p", { dir: "auto" }, explanation)));
  for (const id of ["submit", "skip", "onward"]) byId(id).hidden = id !== "onward";
  byId("feedback").scrollIntoView({ block: "nearest" });
  return new Promise((resolve) => (byId("onward").onclick = resolve));
}
