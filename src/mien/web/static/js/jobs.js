// The strip that shows how far a scan or an export is, and the word on how it ended.

import { fill, h } from "./dom.js";
import { command, on, stage, status } from "./state.js";
import { toast } from "./toast.js";
import { button } from "./widgets.js";
import { counted } from "./words.js";

export function outcomeOf({ kind, result, error }) {
  if (!result) return error ?? `The ${kind} was stopped. What it had done is kept.`;
  const skips = result.skips ? ` Skipped ${counted(result.skips, "file")}.` : "";
  if (kind === "export") {
    return (
      (result.written
        ? `Wrote ${counted(result.written, "XMP file")}.`
        : "There was nothing new to write.") + skips
    );
  }
  const totals = `${counted(result.faces, "face")} of ${counted(result.people, "person", "people")}`;
  return `Read ${counted(result.read, "file")}. The library has ${totals}.${skips}`;
}

export function jobStrip() {
  const [text, bar] = [h("span"), h("progress", { "aria-label": "Progress" })];
  const stop = button({ label: "Stop", style: "text", run: () => command("stop") });
  const strip = h("div.job", {}, text, bar, stop);
  let told = status.job?.stage ? null : status.job?.number;

  function update() {
    const { job } = status;
    strip.hidden = !stage();
    stop.hidden = !job?.stage; // a scan from the terminal is stopped there
    if (stage()) {
      const { name, done, total } = stage();
      fill(text, total ? `${name}: ${Math.floor((100 * done) / total)}%` : `${name}…`);
      if (total) bar.value = done / total;
      else bar.removeAttribute("value");
    }
    if (job && !job.stage && job.number !== told) {
      told = job.number;
      const details = { label: "Details", run: () => (location.hash = "#/library") };
      const hasMore = job.result?.skips || job.result?.notice;
      toast(outcomeOf(job), hasMore && details, { isError: Boolean(job.error) });
    }
  }
  on("status", undefined, update);
  update();
  return strip;
}
