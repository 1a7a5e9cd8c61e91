// Lets the browser's Back close the viewer, and leave the view beneath it as it is.
//
// The viewer adds a history entry with the same address. Closing it by hand leaves that entry:
// `history.back()` is not immediate, and would undo a step that the user took meanwhile.

let spareAt = null; // the address, while the current entry is the viewer's
let isOpen = false;

export function closeOnBack(signal) {
  if (!history.state?.spare) history.pushState({ spare: true }, "");
  [spareAt, isOpen] = [location.hash, true];
  signal.addEventListener("abort", () => (isOpen = false));
}

addEventListener("popstate", () => {
  const changesNothing = spareAt === location.hash && !history.state?.spare && !isOpen;
  spareAt = history.state?.spare ? location.hash : null;
  if (changesNothing) history.back();
});
