// Only once the HIT is submitted does the frame hold a page of ours, which can be read from here.
const frame = document.querySelector("iframe");

frame?.addEventListener("load", () => {
  if (!frame.contentDocument?.getElementById("submitted")) return;
  document.getElementById("decision")?.remove();
  document.getElementById("stage").textContent = "Submitted";
});
