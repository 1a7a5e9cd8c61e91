// What Find is asked, as it is kept in the address: "#/find/3+7,12?without=5&since=2015".
//
// Each group of ids is one person who must be in the picture. Names never go into the address,
// since the browser's history keeps it; nor does the folder, which may hold one.

const PEOPLE = ["any", "without"];
const OTHERS = ["since", "until", "only", "maybe"];
let folder = "";

const groupsIn = (text) => text?.match(/\d+(,\d+)*/g) ?? [];

/** `{of, any, without}` are lists of groups; `{since, until, only, maybe, folder}` may be null. */
export function currentSearch() {
  const [path, rest] = (location.hash.startsWith("#/find") ? location.hash : "").split("?");
  const options = new URLSearchParams(rest);
  return {
    of: groupsIn(path),
    ...Object.fromEntries(PEOPLE.map((name) => [name, groupsIn(options.get(name))])),
    ...Object.fromEntries(OTHERS.map((name) => [name, options.get(name) || null])),
    folder: folder || null,
  };
}

export const isBlank = ({ of, any, without, since, until, folder }) =>
  !(of.length || any.length || without.length || since || until || folder);

/** Change a part of the search, and go to Find. */
export function seek(changes) {
  const search = { ...currentSearch(), ...changes };
  const text = (value) => (Array.isArray(value) ? [...new Set(value)].join("+") : value);
  const options = [...PEOPLE, ...OTHERS]
    .filter((name) => text(search[name]))
    .map(
      (name) =>
        `${name}=${PEOPLE.includes(name) ? text(search[name]) : encodeURIComponent(search[name])}`,
    );
  const path = ["#/find", text(search.of)].filter(Boolean).join("/");
  folder = search.folder ?? "";
  location.hash = [path, options.join("&")].filter(Boolean).join("?");
}

export const forgetFolder = () => (folder = "");
