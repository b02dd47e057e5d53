// The adjudication loop: show an item with its evidence, send the decision, show the next.

import "./settings.js";
import { connection, request } from "../annotate/api.js";
import { byId } from "../annotate/dom.js";
import * as form from "../annotate/form.js";
import { showItem } from "../annotate/item.js";
import "../annotate/keys.js";
import { loadWidgets } from "../annotate/widgets.js";
import { withEvidence } from "./evidence.js";

// A new item takes no input for this long, so that a doubled key cannot decide it unseen.
const SETTLE_MS = 150;
const POLL_MS = 3000;
const LOST = "The connection is lost. Nothing you entered is gone, and the page keeps trying.";
const page = document.body.dataset;
// The items skipped on this visit, and the decisions made, latest last.
let passed = [];
const made = [];
// An item's own page may have sent the lead here, to decide that one and come back.
const chosen = Number(new URLSearchParams(location.search).get("item"));
let shown, asked, poll;

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const say = (id, words = "") => (byId(id).textContent = words);

function setState(state) {
  page.state = state;
  byId("questions").inert = state !== "item";
}

function showBacklog({ waiting, unresolved, unfinished, decided }) {
  say("backlog", waiting ? `${counted(waiting, "item")} to adjudicate` : "Adjudicate");
  const parts = [
    waiting && "Most uncertain first",
    unresolved && `${unresolved.toLocaleString("en")} without gold`,
    unfinished && `${unfinished.toLocaleString("en")} at the end, awaiting answers`,
    decided && `${decided.toLocaleString("en")} decided`,
  ];
  say("tally", parts.filter(Boolean).join(" · "));
}

function showRest({ backlog: { waiting }, answered, stale }) {
  const [title, reason] =
    waiting && passed.length ? ["That was the last one", "The items that remain are those you skipped, or that other leads have open."]
    : waiting ? ["Nothing for you right now", "Other leads have the remaining items open."]
    : answered ? ["Nothing left to adjudicate", "Items come here when their answers disagree or give no label."]
    : stale ? ["Looking for disagreements…", "The answers are being scored."]
    : ["Nothing to adjudicate yet", "Once there are answers, the items on which they disagree come here."];
  for (const [id, words] of [["rest-title", title], ["rest-reason", reason]]) {
    if (byId(id).textContent !== words) say(id, words);
  }
  byId("again").hidden = !(waiting && passed.length);
  byId("onward").hidden = !answered;
  setState("rest");
  poll = setTimeout(async function again() {
    if (document.hidden) poll = setTimeout(again, POLL_MS);
    else await show(await send({ do: "next" }));
  }, POLL_MS);
}

/** Ask about these of the item's labels, and name the gold of the others. */
async function ask(labels, answer) {
  const widgets = await loadWidgets(labels.map(({ question }) => question));
  asked = labels;
  const view = { lease: shown.id, item: shown.item, answer };
  form.show(labels.map(({ question }) => question), labels.map((label, at) => withEvidence(widgets[at], label)), view);
  const others = shown.labels.filter((label) => !labels.includes(label));
  const summary = others.map(({ question, wording, source }) => `${question.name}: ${wording ? `${wording}, ${source}` : "none"}`);
  byId("settled").firstChild.textContent = `Not in doubt: ${summary.join(" · ")}`;
  byId("settled").hidden = byId("every").hidden = !others.length;
  byId("accept").hidden = !labels.some((label) => label.suggested_reply);
}

async function show(reply, { answer, note = "" } = {}) {
  if (reply.refused) {
    say("notice", reply.detail);
    return setState(shown ? "item" : "rest");
  }
  shown = reply.case;
  showBacklog(reply.backlog);
  for (const id of ["work", "noting", "submit", "skip", "accept"]) byId(id).hidden = !shown;
  byId("rest").hidden = Boolean(shown);
  byId("undo").hidden = !made.length;
  if (!shown) return showRest(reply);

  say("key", shown.key);
  byId("own-page").href = shown.url;
  byId("note").value = note;
  say("caveat", reply.holder ? `${reply.holder} has this item open too.`
    : shown.wanted ? `It still awaits ${counted(shown.wanted, "answer")}.` : "");
  showItem({ lease: shown.id, item: shown.item });
  const doubted = shown.labels.filter((label) => label.in_doubt || (answer && label.question.name in answer));
  await ask(doubted.length ? doubted : shown.labels, answer);
  // On a short screen the study's heading gives way, or the controls would cover the evidence.
  const box = (id) => byId(id).getBoundingClientRect();
  if (box("desk").top < 0 || box("work").bottom > box("controls").top) byId("desk").scrollIntoView();
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  page.item = shown.id;
  setState("item");
  form.focus();
}

function send(step) {
  clearTimeout(poll);
  setState("saving");
  return request("../adjudicate/step", { ...step, passed });
}

/** Show this item, or the next if it can no longer be decided. */
async function open(item, draft) {
  const reply = await send({ do: "open", item });
  if (!reply.refused) return show(reply, draft);
  say("notice", reply.detail);
  await show(await send({ do: "next" }));
}

async function decide({ isTrusted, detail }) {
  const answer = form.complete(!isTrusted || !detail);
  if (!answer) return;
  const { id: item, key, version } = shown;
  const note = byId("note").value;
  const reply = await send({ do: "decide", item, version, reply: answer, note });
  if (reply.refused === 409) {
    say("notice", reply.detail);
    return open(item, { answer, note });
  }
  if (reply.refused) {
    setState("item");
    return form.reject(reply) || say("notice", reply.detail);
  }
  if (item === chosen) return location.assign(shown.url);
  made.push({ item, key, decisions: reply.decisions, answer, note });
  say("saved", `✓ Decided item ${key}`);
  await show(reply);
}

async function undo() {
  const last = made.pop();
  const reply = await send({ do: "undo", item: last.item, decisions: last.decisions });
  byId("undo").hidden = !made.length;
  if (!reply.refused) say("saved", `Undid the decision on item ${last.key}`);
  await show(reply, last);
}

async function next(skipped) {
  passed = skipped;
  await show(await send({ do: "next" }));
}

async function refill(labels, answer) {
  await ask(labels, answer);
  form.focus();
}

const actions = {
  submit: decide,
  undo,
  skip: () => next([...passed, shown.id]),
  again: () => next([]),
  accept: () => refill(asked, Object.assign(form.entered(), ...asked.map((label) => label.suggested_reply))),
  every: () => refill(shown.labels, form.entered()),
};
for (const [id, act] of Object.entries(actions)) {
  byId(id).onclick = (event) => {
    if (page.state !== "item" && !(page.state === "rest" && ["undo", "again"].includes(id))) return;
    say("notice");
    say("saved");
    act(event);
  };
}

connection.addEventListener("lost", () => say("notice", LOST));
connection.addEventListener("found", () => byId("notice").textContent === LOST && say("notice"));

if (chosen) open(chosen);
else next([]);
