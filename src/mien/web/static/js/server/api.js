// Calls to the server. Addresses are relative, so each carries the key in the page's own.

/** What the server refused, or could not be asked. `status` is 0 if no answer came. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** The request itself may have been right, so that it is worth sending again. */
  get isFailure() {
    return this.status === 0 || this.status === 403 || this.status >= 500;
  }
}

const MESSAGES = {
  0: "mien does not answer. Is it still running?",
  403: "mien was started anew. Use the new page that it opened.",
  413: "That file is too large.",
};

export function address(route, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((one) => [name, one]),
  );
  return `api/${route}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

async function call(url, options) {
  const noAnswer = () => Promise.reject(new Refusal(MESSAGES[0], 0));
  // Under the page's "no-referrer", some browsers would send the origin "null".
  const response = await fetch(url, { ...options, referrerPolicy: "same-origin" }).catch(noAnswer);
  if (response.ok) return response.json().catch(noAnswer);
  const { error } = await response.json().catch(() => ({}));
  const message =
    error ?? MESSAGES[response.status] ?? `Something went wrong (${response.status}).`;
  throw new Refusal(message, response.status);
}

export const get = (route, query, signal) => call(address(route, query), { signal });

/** Like `get`, but what is not there gives null. */
export const getIfThere = (route, query, signal) =>
  get(route, query, signal).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

export const post = (route, body = {}, signal = null) =>
  call(address(route), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  });

export const upload = (route, file) =>
  call(address(route, { name: file.name }), { method: "POST", body: file });
