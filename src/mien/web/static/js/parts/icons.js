// Line drawings on a grid of 24.

const PATHS = {
  people:
    "M9 11a3.5 3.5 0 1 0 0-7 3.5 3.5 0 0 0 0 7M2.5 20a6.5 6 0 0 1 13 0M16 4.3a3.5 3.5 0 0 1 0 6.4M18.5 15a6 6 0 0 1 3 5",
  question:
    "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.5-1.2 1-1.2 1.8M12 17v.01",
  search: "M10.5 17a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13M15.5 15.5 20 20",
  folder: "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  undo: "M8 5 4 9l4 4M4 9h10.5a5 5 0 0 1 0 10H10",
  keyboard:
    "M3 8a2 2 0 0 1 2-2h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM7 10h.01M12 10h.01M17 10h.01M8 14.5h8",
  check: "m5.5 12.5 4.2 4.2 8.8-9.2",
  close: "M6 6l12 12M18 6 6 18",
  reject: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18M8 12h8",
  move: "M4 12h15m-6-6 6 6-6 6",
  ignore:
    "M4 4l16 16M10 6.2q1-.2 2-.2c5 0 8 4 9 6a13 13 0 0 1-2.5 3.2M6.5 7.7A13 13 0 0 0 3 12c1 2 4 6 9 6q2 0 3.7-.8",
  merge: "M3 6c7 0 5 6 11 6h7M3 18c7 0 5-6 11-6m3.5-3.5L21 12l-3.5 3.5",
  split: "M3 12h4c6 0 4-6 13-6M7 12c6 0 4 6 13 6M17.5 3 20.5 6l-3 3m0 6 3 3-3 3",
  photo:
    "M3 7a2 2 0 0 1 2-2h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3.5 16.5 9 11l7.5 7.5M16 10h.01",
  box: "M4 9V6a2 2 0 0 1 2-2h3m6 0h3a2 2 0 0 1 2 2v3m0 6v3a2 2 0 0 1-2 2h-3m-6 0H6a2 2 0 0 1-2-2v-3m5-3h6m-3-3v6",
  play: "M8 5.5v13l10-6.5z",
  left: "m14.5 6-6 6 6 6",
  right: "m9.5 6 6 6-6 6",
  again: "M20 4v5h-5M19.5 9A8 8 0 1 0 20 13",
  download: "M12 4v11M8 11l4 4 4-4M5 14v4a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-4",
  redo: "m16 5 4 4-4 4m4-4H9.5a5 5 0 0 0 0 10H14",
  history: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18M12 7.5V12l3 2",
  more: "M5 12h.5M11.75 12h.5M18.5 12h.5",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  filter: "M4 7h16M7 12h10M10 17h4",
  star: "m12 4 2.4 5.2 5.6.7-4.1 3.9 1 5.6-4.9-2.7-4.9 2.7 1-5.6L4 9.9l5.6-.7z",
  warning: "M12 4 3 19.5h18zM12 10v4.5M12 17v.01",
  export: "M12 15V4M8 8l4-4 4 4M5 14v4a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-4",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
