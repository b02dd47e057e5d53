// The annotation page's modules read these as they load. They fetch pictures as a preview does.

const { preview, csrf } = document.getElementById("desk").dataset;
Object.assign(document.body.dataset, { api: preview, csrf, state: "loading" });
