// Calls to the server. Addresses are relative, so each carries the key in the page's own.

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

const GONE = "mien is not running any more. Start it again, and use the new page that it opens.";
const MESSAGES = { 403: GONE, 413: "That file is too large." };

export function address(route, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value ?? []].flat().map((one) => [name, one]),
  );
  return `api/${route}${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

async function call(url, options) {
  // Under the page's "no-referrer", some browsers would send the origin "null".
  const response = await fetch(url, { ...options, referrerPolicy: "same-origin" }).catch(() => {
    throw new Refusal(GONE, 0);
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  const message =
    error ?? MESSAGES[response.status] ?? `Something went wrong (${response.status}).`;
  throw new Refusal(message, response.status);
}

export const get = (route, query) => call(address(route, query));

/** Like `get`, but what is not there gives null. */
export const getIfThere = (route, query) =>
  get(route, query).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

export const post = (route, body = {}) =>
  call(address(route), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const upload = (route, file) =>
  call(address(route, { name: file.name }), { method: "POST", body: file });
