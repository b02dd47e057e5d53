const { api, csrf } = document.body.dataset;
const token = () => location.hash.slice(1);
const credentials = () => (csrf ? { "X-CSRFToken": csrf } : { Authorization: `Bearer ${token()}` });

/** Announces "lost" and "found". Send it "retry" to cut a wait short. */
export const connection = new EventTarget();
export const signal = (name) => connection.dispatchEvent(new Event(name));
addEventListener("online", () => signal("retry"));

export const untilRetry = (delay) => new Promise((wake) => {
  connection.addEventListener("retry", wake, { once: true });
  setTimeout(wake, delay);
});

async function attempt(path, body) {
  const response = await fetch(api + path, {
    method: body ? "POST" : "GET",
    headers: { ...credentials(), "Content-Type": "application/json" },
    body: JSON.stringify(body),
    redirect: "manual",
    signal: AbortSignal.timeout?.(30000),
  });
  const { ok, status } = response;
  if (status >= 500 || status === 408 || status === 429) throw new Error(status);
  if (ok) return path.startsWith("image/") ? response.blob() : response.json();
  const cause = await response.json().catch(() => {});
  return { refused: status, detail: "That did not work. Please reload the page.", ...cause };
}

/** The reply, or {refused, detail, field}. Every request is safe to repeat, so faults are retried. */
export async function request(path, body) {
  for (let delay = 1000; ; delay = Math.min(delay * 2, 30000)) {
    const reply = await attempt(path, body).catch(() => {});
    signal(reply ? "found" : "lost");
    if (reply) return reply;
    await untilRetry(delay);
  }
}

// Named by the token's tail: people sharing a browser are kept apart, and no token is left in it.
const slot = (name) => `sluice:${token().slice(-12)}:${name}`;

/** Keep a value across reloads, or forget it. False in a preview and where storage is blocked. */
export function keep(name, value) {
  if (csrf) return false;
  try {
    if (value) localStorage.setItem(slot(name), JSON.stringify(value));
    else localStorage.removeItem(slot(name));
    return true;
  } catch {
    return false;
  }
}

export function kept(name) {
  try {
    return JSON.parse(localStorage.getItem(slot(name)));
  } catch {
    return null;
  }
}
