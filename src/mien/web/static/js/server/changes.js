// Every change to the library is sent from here, and ends as done, refused or "not saved".
//
// A change has a ticket. When its answer is lost, "settling" the ticket asks the server for it,
// and has the server drop the change if it is not yet made. Stop does the same.

import { offeredStep, toast } from "../parts/messages.js";
import { post, Refusal } from "./api.js";
import { announce, failure, on, poll, refresh, status } from "./state.js";

const SLOW_MS = 200;
const SETTLE_MS = 10_000;
const OPEN_TICKETS = "tickets"; // random numbers only: the browser may write this to its disk

/** By key: `{label, reason, retry, ticket}`, with the `text` if a name was typed. */
export const unsaved = new Map();
/** The change that is taking long, as `{label, stop}`. */
export let waiting = null;

let queue = Promise.resolve();
let queued = 0;
const lost = new Map(); // ticket -> key in `unsaved`, or null if it is from before a reload

/** One call at a time, so that quick keys take effect in the order in which they were pressed. */
export function inTurn(call) {
  const result = queue.then(call);
  queue = result.catch(() => {});
  return result;
}

function markUnsaved(key, entry) {
  unsaved.set(key, entry);
  announce("unsaved");
}

export function discard(key) {
  if (unsaved.delete(key)) announce("unsaved");
}

/**
 * Make a change, and say what it did. Gives the server's receipt, or null if it was not made.
 * `label` says what is tried. `body` may be a function, which is called with an abort signal
 * when its turn comes.
 * A typed name is kept even if it is refused: its `draft` is `{key, text, retry, done}`.
 */
export function act(route, body, label, draft = null) {
  const ticket = crypto.randomUUID();
  const key = draft?.key ?? ticket;
  queued += 1;
  return inTurn(async () => {
    try {
      const receipt = await send(route, ticket, label, async (signal) => {
        if (typeof body === "function") body = await body(signal);
        return body;
      });
      if (receipt) draft?.done(receipt);
      discard(key);
      if (receipt) tell(receipt);
      else toast(`Stopped, and nothing was changed: ${label}`);
      return receipt;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.isFailure) lost.set(ticket, key);
      if (error.isFailure || draft) {
        const retry = draft?.retry ?? (() => act(route, body, label));
        markUnsaved(key, { label, reason: error.message, text: draft?.text, retry, ticket });
      } else toast(error.message, null, { isError: true });
      return null;
    } finally {
      queued -= 1;
      remember();
      await refresh();
    }
  });
}

async function send(route, ticket, label, prepare) {
  const stopping = new AbortController();
  const timer = setTimeout(() => wait({ label, stop: () => stopping.abort() }), SLOW_MS);
  remember(ticket);
  try {
    return await post(route, { ...(await prepare(stopping.signal)), ticket }, stopping.signal);
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
    return await settle(ticket);
  } finally {
    clearTimeout(timer);
    wait(null);
  }
}

function wait(change) {
  waiting = change;
  announce("waiting");
}

const settle = (ticket) => post("settle", { ticket }, AbortSignal.timeout(SETTLE_MS));

const remember = (...more) =>
  sessionStorage.setItem(OPEN_TICKETS, JSON.stringify([...lost.keys(), ...more]));

/** Find out what became of the changes whose answers were lost. */
const settleLost = () =>
  inTurn(async () => {
    for (const [ticket, key] of lost) {
      const receipt = await settle(ticket);
      lost.delete(ticket);
      remember();
      if (receipt) {
        if (unsaved.get(key)?.ticket === ticket) discard(key); // else a later name waits there
        tell(receipt);
      } else if (!key) toast("Your last change was not saved.", null, { isError: true });
    }
  });

/** Send an unsaved change again, unless it turns out to have been made after all. */
export async function retry(key) {
  await settleLost();
  const entry = unsaved.get(key);
  discard(key);
  return entry?.retry();
}

function tell({ step, description, undone }) {
  if (undone) toast(`Undone: ${description}`, { label: "Redo", run: () => redo(step) });
  else toast(description, step && { label: "Undo", key: "U", step, run: () => undo(step) });
}

/** Take back `step`: by default the one that the message offers, else the latest. */
export const undo = (step) =>
  act("undo", () => ({ step: step ?? offeredStep() ?? status.undo_step }), "Undo");

export const redo = (step) => act("redo", () => ({ step: step ?? status.redo_step }), "Redo");

/** Start or stop a job, such as a scan. */
export const command = (route, body) => inTurn(() => post(route, body)).finally(poll);

for (const ticket of JSON.parse(sessionStorage.getItem(OPEN_TICKETS)) ?? []) lost.set(ticket, null);
on("status", undefined, () => lost.size && !failure && settleLost().catch(() => {}));
addEventListener("beforeunload", (event) => (unsaved.size || queued) && event.preventDefault());
