// A results page follows its controls without a reload.

const PAUSE_WHILE_TYPING = 400;
const PAUSE_WHILE_SLIDING = 80;
const shown = document.getElementById("analysis");
const announcement = document.getElementById("announcement");
let wanted = null;
let timer;

/** Make a node match another, changing only what differs, so that focus and old pictures stay put. */
function match(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.nodeValue = fresh.nodeValue);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const { value } = fresh;
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((child, place) => (olds[place] ? match(olds[place], child) : old.append(child)));
  for (const child of olds.slice(freshes.length)) child.remove();
  if (old.matches("input, select") && old !== document.activeElement) old.value = value;
}

function addressOf(form) {
  return `?${new URLSearchParams(new FormData(form))}`;
}

function apply(page, address) {
  const fresh = page.getElementById("analysis");
  const refused = fresh.querySelector(".errorlist:not(:empty)");
  if (refused) {
    // Half-typed values leave the last figures in place.
    const place = [...fresh.querySelectorAll(".controls")].indexOf(refused.parentElement);
    return match(shown.querySelectorAll(".controls")[place], refused.parentElement);
  }
  match(shown, fresh);
  match(document.getElementById("cautions"), page.getElementById("cautions"));
  history.replaceState(null, "", address);
  announcement.textContent = shown.querySelector(".finding h2")?.textContent ?? "";
}

/** One request runs at a time, and only the reply to the latest address is shown. */
async function show(address) {
  const isLoading = wanted !== null;
  wanted = address;
  if (isLoading) return;
  shown.ariaBusy = "true";
  let asked, html;
  while (asked !== wanted) {
    asked = wanted;
    html = await fetch(asked).then((response) => response.text()).catch(() => "");
  }
  wanted = shown.ariaBusy = null;
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!page.getElementById("analysis")) location.assign(asked); // Signed out or offline: let the browser say so.
  else if (!timer) apply(page, asked);
}

function showAfter(pause, address) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    timer = null;
    show(address);
  }, pause);
}

shown.addEventListener("input", ({ target }) => {
  if (target.type === "range") {
    const stop = target.dataset.stops.split("|")[target.value];
    target.parentElement.querySelector("[name]").value = target.ariaValueText = stop;
  }
  showAfter(target.type === "text" ? PAUSE_WHILE_TYPING : PAUSE_WHILE_SLIDING, addressOf(target.form));
});

shown.addEventListener("submit", (event) => {
  const address = addressOf(event.target.closest(".controls").querySelector(".parameters"));
  // What is typed gets saved, even if its figures have yet to arrive.
  if (event.target.method === "post") return void (event.target.action = address);
  event.preventDefault();
  showAfter(0, address);
});

// A form with several fields and no button does not submit itself.
shown.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.target.type !== "text") return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

shown.addEventListener("click", (event) => {
  const link = event.target.closest("[data-in-place]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  showAfter(0, link.search || "?");
});
