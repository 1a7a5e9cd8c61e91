// The library's status, and changes to the library. Views listen with `on`.

import { get, post } from "./api.js";
import { dismissToast, toast } from "./toast.js";

const POLL_MS = { busy: 500, idle: 3000 };

/** "status": it was read anew. "changed": what a view shows may be stale. "undone": after an undo. */
const events = new EventTarget();
export let status = null;

export const on = (name, signal, listener) => events.addEventListener(name, listener, { signal });
export const stage = () => status.job?.stage ?? status.scan;

let queue = Promise.resolve();
let changedHere = false;
let timer;

// One call at a time, so that quick keys take effect in the order in which they were pressed.
function inTurn(call) {
  const result = queue.then(call);
  queue = result.catch(() => {});
  return result;
}

export function poll() {
  return inTurn(async () => {
    clearTimeout(timer);
    try {
      take(await get("status"));
    } finally {
      timer = setTimeout(pollIfSeen, status && stage() ? POLL_MS.busy : POLL_MS.idle);
    }
  });
}

function take(fresh) {
  const before = status ?? fresh;
  status = fresh;
  if (!changedHere && before.undo !== fresh.undo) dismissToast(); // its Undo would hit another change
  events.dispatchEvent(new Event("status"));
  if (changedHere || before.revision !== fresh.revision) events.dispatchEvent(new Event("changed"));
  changedHere = false;
}

const pollIfSeen = async () => document.hidden || poll();
document.addEventListener("visibilitychange", pollIfSeen);

const change = (route, body) =>
  inTurn(() => post(route, body).finally(() => (changedHere = true))).finally(() => void poll());

/** Make a correction, and offer to take it back. */
export async function act(route, body, message) {
  const result = await change(route, body);
  toast(message, { label: "Undo", key: "U", run: undo });
  return result;
}

export async function undo() {
  const description = await change("undo");
  events.dispatchEvent(new Event("undone"));
  toast(`Undone: ${description}`);
}

/** Start or stop a scan or an export. */
export const command = (route, body) => inTurn(() => post(route, body)).finally(poll);
