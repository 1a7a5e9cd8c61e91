// Keyboard shortcuts. A dialog's keys hide those of everything beneath it, and text that was
// meant for a box is never taken for commands.

const DOUBLE_MS = 350;
const bindings = new Set();
const REPEATING = /^(arrow|page|[+=-]$)/; // holding any other key must not answer twenty questions

// The window gets a "straytext" event for each letter that is dropped.
let lastBox = null; // where the user was typing
let holds = 0;
let lastPress = {};

/**
 * `keys` maps names such as "c", "arrowleft" or "ctrl+a" to functions; false means "not taken".
 * With `once`, a key that is struck twice in a moment counts once, as a double click does.
 */
export function bindKeys(keys, signal, { within = null, everywhere = false, once = false } = {}) {
  const binding = { keys, within, everywhere, once };
  bindings.add(binding);
  signal?.addEventListener("abort", () => bindings.delete(binding));
}

/** No letter is a command until `promise` settles, since a box for them may be on its way. */
export function holdingKeys(promise) {
  holds += 1;
  return promise.finally(() => (holds -= 1));
}

/** The user is done with the box, as when they answer a dialog. */
export const endTyping = () => (lastBox = null);

/** The user asked for a box that did not come, and may type all the same. */
export const expectText = () => (lastBox = { isConnected: false });

export const isTextBox = (element) => element.matches("input[type=text]");

export const topDialog = () => [...document.querySelectorAll("dialog[open]")].pop() ?? null;

/** True for a letter whose box the page took away. A click, Esc, Tab or an arrow ends that. */
function isStrayText({ key, target, ctrlKey, metaKey }) {
  const isText = (key.length === 1 || key === "Enter") && !ctrlKey && !metaKey;
  if (/^(Escape|Tab|Arrow)/.test(key)) endTyping();
  else if (isTextBox(target)) lastBox = target;
  return isText && !isTextBox(target) && (holds > 0 || lastBox?.isConnected === false);
}

addEventListener("pointerdown", endTyping, { capture: true });
addEventListener("popstate", endTyping);
addEventListener("focusin", ({ target }) => isTextBox(target) && (lastBox = target));

addEventListener(
  "keydown",
  (event) => {
    const pressesAgain = event.repeat && event.key === "Enter";
    const isStray = event.key && isStrayText(event);
    if (!isStray && !pressesAgain) return;
    if (isStray && !holds) dispatchEvent(new Event("straytext"));
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.altKey || !event.key) return;
  const name = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
  const { target } = event;
  const undoesNoTyping = name === "ctrl+z" && target.value === target.defaultValue;
  if ((isTextBox(target) && !undoesNoTyping) || target.matches("select")) return;
  if (target.matches("video") && name.startsWith("arrow")) return;
  const dialog = topDialog();
  const isDouble = name === lastPress.name && event.timeStamp - lastPress.time < DOUBLE_MS;
  lastPress = { name, time: event.timeStamp };
  for (const { keys, within, everywhere, once } of [...bindings].reverse()) {
    if (!(everywhere || within === dialog) || !Object.hasOwn(keys, name)) continue;
    const isHeld = (event.repeat && !REPEATING.test(name)) || (once && isDouble);
    if (isHeld || keys[name](event) !== false) return event.preventDefault();
  }
});
