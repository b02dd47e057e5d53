// Show the preview again whenever the lead changes how a column is read.

const KEEP = "(keep)";
const form = document.getElementById("mapping");
let latest;

/** A name belongs to one column, except that several tick boxes of a results file make one answer. */
function takeFromOthers(select) {
  if (!select.value || select.value === KEEP || select.dataset.shares !== undefined) return;
  for (const other of form.querySelectorAll("select")) {
    if (other !== select && other.value === select.value) other.value = form.dataset.spare;
  }
}

form.addEventListener("change", async ({ target }) => {
  takeFromOthers(target);
  const request = (latest = fetch(form.action, { method: "POST", body: new FormData(form) }));
  document.getElementById("preview").ariaBusy = "true";
  const text = await request.then((response) => response.text()).catch(() => "");
  if (request !== latest) return;
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("preview");
  if (fresh) document.getElementById("preview").replaceWith(document.importNode(fresh, true));
  else form.submit();
});
