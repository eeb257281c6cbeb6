// Line icons on a 24-unit grid.

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4m0 3v.1",
  back: "m15 6-6 6 6 6",
  bank: "M3 9.5 12 4l9 5.5zM6 13v4m6-4v4m6-4v4M3 20h18",
  bolt: "M13 3 5 13.5h6L10 21l9-11h-6z",
  book: "M12 6.5C10 5 7 4.5 3.5 5v13.5c3.5-.5 6.5 0 8.5 1.5 2-1.5 5-2 8.5-1.5V5C17 4.5 14 5 12 6.5zm0 0V20",
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: `${RING}M12 7v5l3 2`,
  close: "m6 6 12 12M18 6 6 18",
  dots: "M5 11a1 1 0 1 0 0 2 1 1 0 0 0 0-2zm7 0a1 1 0 1 0 0 2 1 1 0 0 0 0-2zm7 0a1 1 0 1 0 0 2 1 1 0 0 0 0-2z",
  down: "m6 9 6 6 6-6",
  download: "M12 4v11m-5-5 5 5 5-5M5 20h14",
  edit: "m4 20 1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  external: "M14 4h6v6m0-6-9 9m7 1v6H4V6h6",
  file: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6m-6 4h6",
  folder: "M3 5h6l2 3h10v11H3z",
  forward: "m9 6 6 6-6 6",
  info: `${RING}M12 11v5m0-8v.1`,
  invoice: "M6 3h12v18l-3-2-3 2-3-2-3 2zM9.5 8h5m-5 4h5",
  layers: "m12 4 9 4.5-9 4.5-9-4.5zM3 12.5 12 17l9-4.5M3 16.5 12 21l9-4.5",
  leave: "M10 4H5v16h5m5-12 4 4-4 4m4-4H9",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  mail: "M3 5h18v14H3zm0 2 9 6 9-6",
  minus: "M6 12h12",
  more: "M4 7h16M4 12h16M4 17h16",
  people:
    "M9 4a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM3 20a6 6 0 0 1 12 0M16 4.5a3.5 3.5 0 0 1 0 6.5m2 4a6 6 0 0 1 3 5",
  play: "M7 4.5v15L19 12z",
  plus: "M12 5v14M5 12h14",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  scissors: "M7 15a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM17 15a3 3 0 1 0 0 6 3 3 0 0 0 0-6zM9 15.5L17 3M15 15.5L7 3",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
  shop: "M4 10l1.5-6h13L20 10zM5.5 10v10h13V10M10 20v-5h4v5",
  sliders: "M4 7h9m4 0h3M4 17h3m4 0h9M13 4.5h4v5h-4zM7 14.5h4v5H7z",
  spinner: "M21 12a9 9 0 1 1-9-9",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  upload: "M12 15V4M7 9l5-5 5 5M5 20h14",
  zoom: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5M8 11h6m-3-3v6",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.classList.add("icon", `icon-${name}`);
  svg.ariaHidden = "true";
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
