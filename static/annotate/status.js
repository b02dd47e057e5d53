// What the page says around the item: progress, notices, and why there is no work.

import { connection, signal } from "./api.js";
import { byId } from "./dom.js";

const TITLES = { done: "All done", waiting: "Nothing free just now", paused: "Paused", closed: "Closed",
  empty: "Not started yet", refused: "Cannot continue", finished: "All done", consent: "Before you begin",
  preview: "Preview" };
export const TEMPORARY = ["waiting", "paused", "empty"];

export function notify(message = "") {
  byId("notice").textContent = message;
}

export function showProgress({ done, left, more }, working) {
  const remaining = more ? `${left}+ left` : `${left > 1 ? "up to " : ""}${left} left`;
  byId("count").textContent = `${done} done${working && left > 0 ? ` · ${remaining}` : ""}`;
  byId("progress").value = done / (done + (working ? Math.max(left, 1) : 0)) || 0;
}

export function showRest({ status, reason }) {
  if (byId("rest-reason").textContent === reason) return;
  byId("rest-title").textContent = TITLES[status] ?? "No more work";
  byId("rest-reason").textContent = reason;
  byId("rest-wait").hidden = !TEMPORARY.includes(status);
}

connection.addEventListener("lost", () => {
  const safe = document.body.dataset.state === "saving" ? " Your answer is kept and will be sent." : "";
  notify(`Cannot reach the server.${safe} Trying again…`);
  byId("retry").hidden = false;
});
connection.addEventListener("found", () => {
  if (!byId("retry").hidden) notify();
  byId("retry").hidden = true;
});
byId("retry").onclick = () => signal("retry");
