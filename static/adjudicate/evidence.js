// What a lead sees beside a question: the votes, the model's suggestion and the gold so far.

import { el } from "../annotate/dom.js";

const VOTERS_NAMED = 8;
const VOTES_SHOWN = 10;

function vote({ label, voters }, total) {
  const more = voters.length - VOTERS_NAMED;
  return el("li", {},
    el("bdi", {}, label),
    el("progress", { max: total, value: voters.length, ariaHidden: "true" }),
    el("span", {}, `${voters.length} of ${total}`),
    el("small", { dir: "auto" }, voters.slice(0, VOTERS_NAMED).join(" · "), more > 0 && ` and ${more} more`));
}

function evidence({ votes, suggestion, decision, source, wording }) {
  const total = votes.reduce((sum, { voters }) => sum + voters.length, 0);
  const line = (opening, words, ...rest) => el("p", {}, opening, el("b", { dir: "auto" }, words), ...rest);
  const rarer = votes.length - VOTES_SHOWN;
  return el("div.evidence", {},
    total > 0 && el("ul.votes", {},
      ...votes.slice(0, VOTES_SHOWN).map((one) => vote(one, total)),
      rarer > 0 && el("li", {}, el("small", {}, `${rarer} more on the item’s page`))),
    suggestion
      ? line("Together, the answers suggest ", suggestion, source === "unresolved" && ", but too weakly to make it gold.")
      : el("p", {}, total ? "The answers point to no one choice." : "No answer gives this label, so there is no suggestion."),
    source === "imported" && line("The imported gold is ", wording),
    decision && line(`${decision.by} decided on `, wording, decision.note && `: “${decision.note}”`));
}

/** A widget with the evidence beside it. */
export const withEvidence = (widget, label) => (...given) => {
  const built = widget(...given);
  return { ...built, element: el("div.weighing", {}, evidence(label), built.element) };
};
