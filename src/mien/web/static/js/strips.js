// What stays in sight in every view: progress, changes that are not saved, and files that are away.

import { fill, h } from "./parts/dom.js";
import { icon } from "./parts/icons.js";
import { toast } from "./parts/messages.js";
import { button, live } from "./parts/widgets.js";
import { counted, listed } from "./parts/words.js";
import { command, discard, retry, unsaved, waiting } from "./server/changes.js";
import { forgetPortraits } from "./server/portraits.js";
import { failure, on, stage, status } from "./server/state.js";

const MOST_LISTED = 3;

const OUTCOMES = {
  export: ({ written }) =>
    written ? `Wrote ${counted(written, "XMP file")}.` : "There was nothing new to write.",
  forget: ({ faces, sidecars }) =>
    `Erased ${counted(faces, "face")}.` +
    (sidecars.length ? ` The name is still in ${counted(sidecars.length, "file")}.` : ""),
  scan({ read, faces, people, away, gone, renamed }) {
    const totals = `${counted(faces, "face")} of ${counted(people, "person", "people")}`;
    return [
      away.length && awayInWords(away),
      `Read ${counted(read, "file")}.`,
      away.length ? faces && `The files at hand have ${totals}.` : `The library has ${totals}.`,
      gone && `${counted(gone, "file")} went missing; the names are kept.`,
      renamed.length && `The name changed on ${counted(renamed.length, "face")}.`,
    ]
      .filter(Boolean)
      .join(" ");
  },
};

export function outcomeOf({ kind, result, error }) {
  if (!result) return error ?? `The ${kind} was stopped. What it had done is kept.`;
  return (
    OUTCOMES[kind](result) + (result.skips ? ` Skipped ${counted(result.skips, "file")}.` : "")
  );
}

export const isBadNews = ({ result, error }) => Boolean(error || result?.away?.length);

const awayInWords = (folders) =>
  folders.length > 1
    ? `These folders are not there; their names are kept: ${listed(folders)}.`
    : `This folder is not there; its names are kept: ${folders[0]}.`;

export function jobStrip() {
  const [text, bar] = [h("span"), h("progress", { "aria-label": "Progress" })];
  const stop = button({ label: "Stop", style: "text", run: () => command("stop") });
  const strip = h("div.job", {}, text, bar, stop);
  let told = status.job?.stage ? null : status.job?.number;

  function update() {
    const { job } = status;
    strip.hidden = !stage();
    stop.hidden = !(job?.stage && job.stoppable); // a scan from the terminal is stopped there
    if (stage()) {
      const { name, done, total } = stage();
      fill(text, total ? `${name}: ${Math.floor((100 * done) / total)}%` : `${name}…`);
      if (total) bar.value = done / total;
      else bar.removeAttribute("value");
    }
    if (job && !job.stage && job.number !== told) {
      told = job.number;
      if (job.kind === "forget") forgetPortraits();
      const {
        skips,
        notice,
        renamed,
        sidecars,
        left_out: out,
        other_types: types,
      } = job.result ?? {};
      const hasMore =
        skips ||
        notice ||
        renamed?.length ||
        sidecars?.length ||
        out?.length ||
        Object.keys(types ?? {}).length;
      const details = { label: "Details", run: () => (location.hash = "#/library") };
      toast(outcomeOf(job), hasMore && details, { isError: isBadNews(job) });
    }
  }
  on("status", undefined, update);
  update();
  return strip;
}

/** A change that takes long. */
export const waitingStrip = () =>
  live(
    "waiting",
    undefined,
    () => waiting,
    () =>
      waiting &&
      h(
        "div.toast.waiting",
        {},
        h("p", {}, `${waiting.label}…`),
        h("progress", { "aria-label": "Progress" }),
        button({ label: "Stop", run: waiting.stop }),
      ),
  );

export function troubleStrip() {
  const alert = (text, ...commands) =>
    h("div.alert", {}, icon("warning"), h("p", {}, text), commands.map(button));
  const forEach = (keys, run) => () => keys.forEach((key) => run(key));
  const offer = (text, keys) =>
    alert(
      text,
      { label: "Save", run: forEach(keys, retry) },
      { label: "Discard", style: "text", run: forEach(keys, discard) },
    );
  function changes() {
    const entries = [...unsaved];
    if (entries.length > MOST_LISTED) {
      const labels = entries.map(([, { label }]) => label).join("; ");
      return offer(`Not saved: ${labels}.`, [...unsaved.keys()]);
    }
    const why = (reason) => (reason === failure?.message ? "" : ` ${reason}`);
    return entries.map(([key, { label, reason }]) =>
      offer(`Not saved: ${label}.${why(reason)}`, [key]),
    );
  }
  const watch = () => [failure?.message, [...unsaved]];
  const build = () => [failure && alert(failure.message), changes()];
  const strip = live("status unsaved", undefined, watch, build);
  return Object.assign(strip, { role: "alert", className: "trouble" });
}

export function awayStrip() {
  const build = () =>
    status.away.length > 0 &&
    h("div.alert", {}, icon("folder"), h("p", {}, awayInWords(status.away)));
  return h(
    "aside.away",
    {},
    live("status", undefined, () => status.away, build),
  );
}
