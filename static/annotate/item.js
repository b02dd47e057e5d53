// The text to read, with its marks, neighbouring sentences and picture.

import { request } from "./api.js";
import { byId, el } from "./dom.js";

const [card, text, image, context] = ["item", "text", "image", "context"].map(byId);
const spoken = el("p.visually-hidden", { ariaLive: "polite" });
let shown;

export function marked({ text, marks = [] }) {
  // Offsets count code points, and string indices do not.
  const characters = [...text];
  const edges = new Set([0, characters.length, ...marks.flatMap(({ start, end }) => [start, end])]);
  const cuts = [...edges].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const piece = characters.slice(cuts[index], end).join("");
    const roles = marks.filter((mark) => mark.start < end && end <= mark.end).map((mark) => mark.role);
    if (!roles.length) return piece;
    return el(roles.every((role) => role === "span") ? "span" : "mark", { className: roles.join(" ") }, piece);
  });
}

/** Wording with each {name} replaced by the item's words, styled as they are in the text. */
export function named(wording, names = {}) {
  return wording.split(/(\{\w+\})/).map((piece, index) => {
    const role = piece.slice(1, -1);
    if (index % 2 === 0 || !Object.hasOwn(names, role)) return piece;
    return el("mark", { className: role, dir: "auto" }, names[role]);
  });
}

async function loadImage(lease) {
  URL.revokeObjectURL(image.src);
  image.removeAttribute("src");
  image.alt = "Loading the picture…";
  const reply = await request(`image/${lease}`);
  if (lease !== shown) return;
  image.alt = reply.refused ? "The picture could not be loaded." : "The picture that goes with the text";
  if (!reply.refused) image.src = URL.createObjectURL(reply);
}

function showContext(open) {
  context.ariaExpanded = open;
  for (const part of ["before", "after"].map(byId)) part.hidden = !open || !part.textContent;
}

/** A clause is shown in a pane of its document, whose style only such tasks fetch. */
function showPassage({ passage, text: clause }) {
  const centre = () => {
    const [first, last] = [0, -1].map((at) => [...text.querySelectorAll(".clause")].at(at));
    const spare = text.clientHeight - (last.offsetTop + last.offsetHeight - first.offsetTop);
    text.scrollTop = first.offsetTop - Math.max(spare * 0.6, 0);
  };
  text.replaceChildren(...marked(passage));
  spoken.textContent = clause;
  if (document.body.classList.contains("passage")) return centre();
  document.body.classList.add("passage");
  document.head.append(el("link", { rel: "stylesheet", href: new URL("passage.css", import.meta.url) }));
  // Tab reaches the pane, to scroll it. A screen reader announces only the clause.
  Object.assign(text, { tabIndex: 0, ariaLive: "off" }).after(spoken);
  new ResizeObserver(centre).observe(text);
}

export function showItem({ lease, item }) {
  shown = lease;
  if (item.passage) return showPassage(item);
  text.replaceChildren(...marked(item));
  for (const part of ["before", "after"]) byId(part).textContent = item[part] ?? "";
  context.hidden = !item.before && !item.after;
  byId("zoom").hidden = !item.image;
  card.classList.remove("zoomed");
  showContext(false);
  if (item.image) loadImage(lease);

  // A long text gets smaller type before it gets more room, so that the questions stay put.
  const room = parseFloat(getComputedStyle(byId("passage")).minHeight);
  for (const scale of [1, 0.85, 0.72]) {
    text.style.setProperty("--scale", scale);
    if (text.offsetHeight <= room) break;
  }
}

context.onclick = () => showContext(context.ariaExpanded !== "true");
byId("zoom").onclick = () => card.classList.toggle("zoomed");

// The text stays in view while the questions scroll, unless it would crowd them out.
new ResizeObserver(() => card.classList.toggle("pinned", card.offsetHeight < innerHeight / 3)).observe(card);
