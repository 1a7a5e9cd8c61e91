// Numbers, times and people in words.

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const labelOf = (person) => person.name ?? `Person ${person.id}`;

export const ownerOf = (face) => face.name ?? (face.person ? `Person ${face.person}` : "Unknown");

export const fileName = (path) => path.split(/[\\/]/).pop();

export const listed = (words) => new Intl.ListFormat("en").format(words);

/** A date as far as it is known: "2013", "2013-06" or a day. */
export function dayOf(date) {
  const [year, month, day] = date.slice(0, 10).split("-");
  const style = { year: "numeric", month: month && "short", day: day && "numeric" };
  return new Date(year, (month ?? 1) - 1, day ?? 1).toLocaleDateString(undefined, style);
}

export function clock(seconds, { tenths = false } = {}) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  const fraction = tenths ? `.${Math.floor(10 * (seconds - whole))}` : "";
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}${fraction}`;
}
