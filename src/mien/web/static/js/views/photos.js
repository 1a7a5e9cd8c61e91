// Every picture by date, with or without a face.

import { pictureGrid } from "../grid/pictures.js";
import { fill, h } from "../parts/dom.js";
import { heading, notice } from "../parts/widgets.js";
import { counted } from "../parts/words.js";

export async function photosView(root, _, signal) {
  const count = h("p.quiet");
  const empty = () => notice("photo", "No pictures", "They appear as a scan reads them.");
  const grid = pictureGrid({ query: () => ({}), empty, signal });
  grid.addEventListener("refreshed", () =>
    fill(
      count,
      `${counted(grid.list.total, "picture")}, the newest first. Open one to tag a face.`,
    ),
  );
  fill(root, heading("Photos", count), grid.element);
  await grid.start();
  await grid.tallying;
}
