// Talking to the server. The token follows the address's #, which a browser puts in no request and no referrer.

const PATIENCE_MS = 75000;
const FIRST_WAIT_MS = 400;
const LONGEST_WAIT_MS = 3000;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The answer's JSON, with its `status`. A server that cannot be reached gives the status 0. */
export async function ask(path, options = {}) {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  const headers = token ? { Authorization: `Bearer ${encodeURIComponent(token)}` } : {};
  try {
    const response = await fetch(path, { ...options, headers, signal: AbortSignal.timeout?.(PATIENCE_MS) });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { status: 0, message: "The venue’s server does not answer. Check that you are on its network." };
  }
}

let lastRequest = Promise.resolve();

/** Waits for the request before it, so that a phone never has two in flight. Gives null if no longer `wanted()`. */
export function locate(photo, memory, wanted) {
  const body = new FormData();
  body.append("photo", photo, "photo");
  if (memory) body.append("memory", memory);
  lastRequest = lastRequest.then(() => (wanted() ? ask("api/locate", { method: "POST", body }) : null));
  return lastRequest;
}

/** Longer after each refusal in a row, and by chance, so that phones do not all come back at once. */
export function backOff(refusals) {
  return pause(Math.min(FIRST_WAIT_MS * 2 ** (refusals - 1), LONGEST_WAIT_MS) * (1 + Math.random() / 2));
}
