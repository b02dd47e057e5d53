// The work loop: show an item, send its answer, show the next.

import { keep, kept, request } from "./api.js";
import { byId } from "./dom.js";
import * as form from "./form.js";
import { showItem } from "./item.js";
import "./keys.js";
import { notify, showProgress, showRest, TEMPORARY } from "./status.js";
import { loadWidgets, orReload } from "./widgets.js";

// A new item takes no input for this long, so that a doubled key or tap cannot answer it unseen.
const SETTLE_MS = 250;
const POLL_MS = 10000;
const FINAL = ["refused", "stopped", "failed_test", "lapsed", "submitted", "consent", "declined"];
const page = document.body.dataset;
let study;
// The server's last word, {lease, item} or {status, reason}, and what is on screen: that or an earlier answer.
let held, shown;
let recent = [];
let unsent, introduced;

// What only some studies need is fetched when they do.
const steps = () => orReload(import("./steps.js"));
const STAGES = { practice: "Practice: you will see our answer after you give yours.",
  test: "Entry test: these answers decide whether you can go on.",
  preview: "Preview: accept the assignment to begin." };
const busy = () => page.state === "loading" || page.state === "saving";

function setState(state) {
  page.state = state;
  byId("questions").inert = state !== "item";
}

async function show(view) {
  const questions = view.lease ? view.item.questions ?? study.questions : [];
  const widgets = await loadWidgets(questions);
  shown = view;
  const earlier = recent.indexOf(view) + 1;
  const working = Boolean(view.lease);
  const answering = working && view.stage !== "preview";
  const visible = { work: working, rest: !working, submit: answering, skip: answering && !earlier, resume: earlier,
    reviewing: earlier || view.stage, help: study, onward: false,
    back: study?.progress.done && !view.stage && (working || !FINAL.includes(view.status)) };
  for (const id in visible) byId(id).hidden = !visible[id];
  byId("reviewing").textContent = STAGES[view.stage] ??
    `Changing your ${earlier > 1 ? `answer from ${earlier} items ago` : "last answer"}`;
  for (const id of ["feedback", "steps"]) byId(id).replaceChildren();
  if (study) showProgress(study.progress, !["done", "finished"].includes(held.status));
  if (!working) {
    delete page.lease;
    showRest(view);
    if (view.exit || view.form) (await steps()).showWayOn(view, hold);
    return setState(view.status);
  }
  showItem(view);
  form.show(questions, widgets, view);
  scrollTo(0, 0);
  if (!answering) return setState("preview");
  await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
  page.lease = view.lease;
  setState("item");
  form.focus();
  if (!introduced && !study.progress.done) open("instructions");
  introduced = true;
}

function hold(reply) {
  held = reply.refused ? { status: "refused", reason: reply.detail } : reply;
  const draft = kept("draft");
  if (draft && draft.lease === held.lease) held.answer = draft.answer;
  return show(held);
}

function keepDraft() {
  if (!shown?.lease || shown !== held) return;
  held.answer = form.entered();
  keep("draft", { lease: held.lease, answer: held.answer });
}

async function deliver(path, body) {
  setState("saving");
  byId("saved").textContent = "";
  notify();
  unsent = !keep("pending", { path, body });
  const reply = await request(path, body);
  unsent = false;
  keep("pending", null);
  if (reply.saved === "conflict") notify("You answered that item twice. The first answer stands.");
  else if (!reply.refused) byId("saved").textContent = !reply.saved ? "Skipped" : page.csrf ? "Valid" : "Saved";
  else notify(reply.refused === 401 ? "Your last answer was not saved." : reply.detail);
  return reply;
}

async function send(path, content) {
  keepDraft();
  const reply = await deliver(path, { lease: shown.lease, ...content });
  if (reply.refused === 400) {
    setState("item");
    return form.reject(reply) ? notify() : form.focus();
  }
  if (path === "correct" && reply.refused !== 401) return show(held);
  if (reply.refused) return hold(await request("next", {}));
  keep("draft", null);
  study.progress.left -= 1;
  if (reply.saved) study.progress.done += 1;
  if (reply.feedback) {
    setState("feedback");
    await (await steps()).showFeedback(reply.feedback, shown.item.names);
    setState("loading");
  }
  hold(reply);
}

async function goBack() {
  if (busy()) return;
  const before = page.state;
  setState("loading");
  if (shown === held) {
    keepDraft();
    const reply = await request("recent");
    if (reply.refused) return hold(reply);
    recent = reply.answers;
  }
  const earlier = recent[recent.indexOf(shown) + 1];
  byId("saved").textContent = "";
  notify(earlier ? "" : "You cannot go back any further.");
  if (earlier) return show(earlier);
  setState(before);
  form.focus();
}

async function poll() {
  const idle = () => shown === held && TEMPORARY.includes(page.state);
  // A hidden tab would reserve an item that nobody is looking at.
  if (idle() && !document.hidden) {
    const reply = await request("next", {});
    if (reply.lease) study.progress = (await request("study")).progress ?? study.progress;
    if (idle()) hold(reply);
  }
  setTimeout(poll, POLL_MS);
}

function open(dialog) {
  if (busy()) return;
  // Closing a dialog hands the focus back to where it was.
  form.focus();
  byId(dialog).showModal();
}

function skip(reason) {
  byId("skipping").close();
  byId("reason").value = "";
  send("skip", { reason });
}

/** Trade a marketplace's address for a token, which then stays in the address for a reload. */
async function join() {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  const reply = await request("join", { batch: page.batch, query });
  if (reply.token) history.replaceState(null, "", `#${reply.token}`);
  return reply;
}

async function start() {
  const { preview, ...arrival } = page.batch && !location.hash ? await join() : {};
  if (arrival.refused) return hold(arrival);
  const pending = kept("pending");
  if (pending) await deliver(pending.path, pending.body);
  const reply = preview?.study ?? await request("study");
  if (reply.refused) return hold(reply);
  study = reply;
  document.title = byId("title").textContent = study.title;
  byId("annotator").textContent = study.annotator;
  byId("guide").innerHTML = study.instructions;
  // Following a link in place would leave the work, or a marketplace's frame.
  for (const link of byId("guide").querySelectorAll("a")) link.target = "_blank";
  if (preview) {
    await hold(preview.item ? { ...preview, lease: "-", stage: "preview" } : { status: "preview", reason: STAGES.preview });
    return preview.item || open("instructions");
  }
  hold(await request("next", {}));
  setTimeout(poll, POLL_MS);
}

byId("submit").onclick = (event) => {
  const answer = !busy() && form.complete(!event.isTrusted);
  if (answer) send(shown === held ? "answer" : "correct", { answer });
};
byId("back").onclick = goBack;
byId("resume").onclick = () => {
  if (busy()) return;
  setState("loading");
  notify();
  show(held);
};
byId("help").onclick = () => open("instructions");
byId("skip").onclick = () => open("skipping");
byId("keep").onclick = () => byId("skipping").close();
for (const button of byId("reasons").querySelectorAll("button")) {
  button.onclick = () => skip(button.lastChild.textContent);
}
byId("skip-form").onsubmit = (event) => {
  event.preventDefault();
  skip(byId("reason").value.trim());
};
document.addEventListener("visibilitychange", keepDraft);
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
addEventListener("hashchange", () => location.reload());
start();
