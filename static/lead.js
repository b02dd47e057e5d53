// Small conveniences for the lead's pages.

/** Reload the part of the page marked data-live, for as long as the server keeps marking it. */
async function keepLive() {
  let shown = document.querySelector("[data-live]");
  let served = shown?.innerHTML;
  const withoutTokens = (html) => html.replaceAll(/name="csrfmiddlewaretoken" value="\w+"/g, "");
  while (shown?.dataset.live) {
    await new Promise((resume) => setTimeout(resume, Number(shown.dataset.live)));
    if (document.hidden) continue;
    const response = await fetch(location.href).catch(() => null);
    if (!response?.ok) continue;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById(shown.id);
    if (!fresh) return; // Signed out meanwhile.
    if (withoutTokens(fresh.innerHTML) !== withoutTokens(served) || !fresh.dataset.live) {
      served = fresh.innerHTML;
      shown.replaceWith(fresh);
      shown = fresh;
    }
  }
}

async function copyLink(button) {
  const field = button.previousElementSibling;
  field.select();
  // Without HTTPS there is no clipboard, and the link is left selected.
  await navigator.clipboard?.writeText(field.value);
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function addQuestion(button) {
  const list = document.getElementById("questions");
  const prefix = `new${Date.now()}${list.children.length}`;
  list.insertAdjacentHTML("beforeend", button.nextElementSibling.innerHTML.replaceAll("__new__", prefix));
  list.lastElementChild.querySelector("input[type=text]").focus();
}

function suggestShortName() {
  const title = document.getElementById("id_title");
  const slug = document.getElementById("id_slug");
  let suggested = "";
  title?.addEventListener("input", () => {
    if (slug?.value !== suggested) return;
    const words = title.value.normalize("NFKD").replaceAll(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g);
    slug.value = suggested = (words ?? []).join("-").slice(0, slug.maxLength);
  });
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copyLink(target);
  if (target.matches("[data-add]")) addQuestion(target);
  if (target.matches("[data-remove]")) target.closest("fieldset").remove();
});

// A settings file stands in for the task's own fields, required ones included.
document.getElementById("id_config")?.addEventListener("change", ({ target }) => {
  for (const field of document.querySelectorAll("#task-settings :is(input, textarea, select, button)")) {
    field.disabled = target.files.length > 0;
  }
});

suggestShortName();
keepLive();
