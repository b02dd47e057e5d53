// Each kind of question has a module of its name, fetched when a page first needs it.

import { request, signal, untilRetry } from "./api.js";

const RETRY_MS = 5000;

async function load({ kind }) {
  const name = kind === "multi_choice" ? "choice" : kind;
  return (await import(`./widgets/${name}.js`))[name];
}

export const loadWidgets = (questions) => orReload(Promise.all(questions.map(load)));

export async function orReload(loading) {
  try {
    return await loading;
  } catch {
    // A browser remembers a failed import until the page reloads. No answer is unsent at this point.
    signal("lost");
    await untilRetry(RETRY_MS);
    await request("study");
    location.reload();
    return new Promise(() => {});
  }
}
