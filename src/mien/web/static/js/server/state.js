// The library's status, kept fresh. Views listen with `on`.

import { get } from "./api.js";

const POLL_MS = { busy: 500, idle: 3000 };
const PATIENCE_MS = 20_000;

/**
 * "status": it was read anew, or could not be.
 * "changed": what a view shows may be stale; `detail.here` is true if this tab is the cause.
 * "unsaved": the list of unsaved changes differs. "waiting": a change became slow, or ended.
 */
const events = new EventTarget();
const otherTabs = new BroadcastChannel(location.pathname);
export let status = null;
export let failure = null; // why the status could not be read

export const on = (name, signal, listener) => events.addEventListener(name, listener, { signal });
export const announce = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
export const stage = () => (failure ? null : (status.job?.stage ?? status.scan));

let timer;
let [asked, taken] = [0, 0];
let [isStale, changedHere] = [false, false];

/** Read the status. It never throws: see `failure`. */
export async function poll() {
  clearTimeout(timer);
  const number = ++asked;
  const [fresh, error] = await get("status", {}, AbortSignal.timeout(PATIENCE_MS)).then(
    (found) => [found, null],
    (refusal) => [status, refusal],
  );
  if (number < taken) return; // a later answer overtook this one
  taken = number;
  isStale ||= Boolean(status && (error || fresh.revision !== status.revision));
  [status, failure] = [fresh, error];
  clearTimeout(timer);
  timer = setTimeout(pollIfSeen, status && stage() ? POLL_MS.busy : POLL_MS.idle);
  announce("status");
  if (failure || !(isStale || changedHere)) return;
  const detail = { here: changedHere };
  isStale = changedHere = false;
  announce("changed", detail);
}

/** After a change from this tab: have the views, and the other tabs, look again. */
export function refresh() {
  changedHere = true;
  otherTabs.postMessage("changed");
  return poll();
}

/** A view could not be loaded: say so if the server is gone, and have it try again soon. */
export const loadAgain = () => poll().then(() => (isStale = true));

const pollIfSeen = () => document.hidden || poll();
otherTabs.onmessage = pollIfSeen;
document.addEventListener("visibilitychange", pollIfSeen);
addEventListener("focus", pollIfSeen);
