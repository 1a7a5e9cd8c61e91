// A grid of photos and videos by date, the newest first, with a scrubber for the years.

import { h, latest } from "../parts/dom.js";
import { toast } from "../parts/messages.js";
import { dayOf, fileName } from "../parts/words.js";
import { address, get } from "../server/api.js";
import { sharpening } from "../server/portraits.js";
import { openViewer } from "../viewer/viewer.js";
import { Cursor } from "./cursor.js";
import { timeBadge } from "./faces.js";
import { Grid } from "./grid.js";
import { yearScrubber } from "./years.js";

const THUMBNAIL_SIDE = 640;
const NOTHING = { total: 0, items: [], years: [] };

/** `query()` gives the search, or null. `counted` is called with the totals of each. */
export function pictureGrid({ query, empty, signal, counted = () => {} }) {
  const ask = async (route, window) => (query() ? get(route, { ...query(), ...window }) : NOTHING);
  // A search that is refused, as for a mistyped date, must not leave the last one's results.
  const load = (window) =>
    ask("pictures", window).catch((error) => {
      if (error.isFailure) throw error;
      toast(error.message, null, { isError: true });
      return NOTHING;
    });
  const grid = new Grid({ kind: "photos", label: "Pictures", load, render: tile, empty, signal });
  const years = yearScrubber(grid);
  const tally = latest(
    () => ask("pictures/tally").catch(() => NOTHING), // `load` has told why
    (found) => {
      years.show(found.years);
      counted(found);
    },
  );
  new Cursor(grid);
  grid.addEventListener("refreshed", () => (grid.tallying = tally()));
  grid.body.addEventListener("click", ({ target }) => {
    if (target.closest(".tile")) openViewer(grid.list, target.closest(".cell").index, placeOf);
  });
  grid.element.classList.add("dated");
  grid.element.append(years.element);
  return grid;
}

const placeOf = ({ id, face, spans, maybe }) => ({
  picture: id,
  id: face?.id,
  start: spans[0]?.[0],
  maybe,
});

function tile({ id, path, day, dated, kind, size, face, spans, together }) {
  const start = spans[0]?.[0] ?? 0;
  const ms = Math.floor(1000 * (spans.length ? (spans[0][0] + spans[0][1]) / 2 : 0));
  const images = sharpening(
    face?.id,
    address(`pictures/${id}/preview`, { side: THUMBNAIL_SIDE, ms }),
  );
  if (face) {
    const [x, y, width, height] = face.box;
    const centre = [(x + width / 2) / size[0], (y + height / 2) / size[1]];
    images[1].style.objectPosition = centre.map((share) => `${100 * share}%`).join(" ");
  }
  return [
    h(
      "button.tile",
      { type: "button", "aria-label": fileName(path), title: path },
      images,
      kind === "video" && timeBadge(start),
      !together && h("span.badge.apart", {}, "Not together"),
    ),
    h("small", {}, dayOf(day), !dated && " (file date)"),
  ];
}
