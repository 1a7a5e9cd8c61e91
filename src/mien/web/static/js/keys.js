// Keyboard shortcuts. A dialog's keys hide those of everything beneath it.

const bindings = new Set();
const REPEATING = /^(arrow|page)/; // holding any other key must not answer twenty questions

/** `keys` maps names such as "c", "arrowleft" or "ctrl+a" to functions; false means "not taken". */
export function bindKeys(keys, signal, { within = null, everywhere = false } = {}) {
  const binding = { keys, within, everywhere };
  bindings.add(binding);
  signal?.addEventListener("abort", () => bindings.delete(binding));
}

document.addEventListener("keydown", (event) => {
  if (event.defaultPrevented || event.altKey || !event.key) return;
  const name = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
  const { target } = event;
  const undoesNoTyping = name === "ctrl+z" && target.value === target.defaultValue;
  if (target.matches("input[type=text]") && !undoesNoTyping) return;
  if (target.matches("input[type=range], video") && name.startsWith("arrow")) return;
  const dialog = [...document.querySelectorAll("dialog[open]")].pop() ?? null;
  for (const { keys, within, everywhere } of [...bindings].reverse()) {
    if (!(everywhere || within === dialog) || !Object.hasOwn(keys, name)) continue;
    const isHeld = event.repeat && !REPEATING.test(name);
    if (isHeld || keys[name](event) !== false) return event.preventDefault();
  }
});
