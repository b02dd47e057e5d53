// One assignment in Turkle or on Mechanical Turk, which wrap the template in a form of their own.

import { byId, el } from "../annotate/dom.js";
import * as form from "../annotate/form.js";
import "../annotate/keys.js";
import { embedded, showOffer } from "./offer.js";

const study = embedded("study");
const assignment = new URLSearchParams(location.search).get("assignmentId");
const isPreview = assignment === "ASSIGNMENT_ID_NOT_AVAILABLE";
const theirs = byId("fields").form;

function isFirstVisit() {
  try {
    const seen = sessionStorage.getItem("sluice:introduced") === study.title;
    if (!isPreview) sessionStorage.setItem("sluice:introduced", study.title);
    return !seen;
  } catch {
    return false;
  }
}

function send(answer) {
  byId("submit").disabled = true;
  // One field for each column: a site may keep only the last of several that share a name.
  for (const [name, value] of Object.entries(answer)) {
    theirs.append(el("input", { type: "hidden", name, value: Array.isArray(value) ? JSON.stringify(value) : value }));
  }
  HTMLFormElement.prototype.submit.call(theirs);
}

// Out of the form, so that the widgets' own fields are not sent.
document.body.append(byId("page"));
byId("page").hidden = false;
byId("title").textContent = study.title;
byId("guide").innerHTML = study.instructions;
for (const link of byId("guide").querySelectorAll("a")) link.target = "_blank";
byId("help").onclick = () => byId("instructions").showModal();
byId("continue").onclick = () => byId("instructions").close();
byId("submit").disabled = isPreview;
if (isPreview) byId("saved").textContent = "Accept the task to answer it.";
byId("submit").onclick = (event) => {
  const answer = form.complete(!event.isTrusted);
  if (answer) send(answer);
};

await showOffer(embedded("offer"), study.questions, assignment);
document.body.dataset.state = "item";
form.focus();
if (isFirstVisit()) byId("help").click();
