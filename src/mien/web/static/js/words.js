// Numbers, times and people in words.

export const counted = (count, one, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const labelOf = (person) => person.name ?? `Person ${person.id}`;

export const ownerOf = (face) => face.name ?? (face.person ? `Person ${face.person}` : "Unknown");

export const fileName = (path) => path.split(/[\\/]/).pop();

export const dayOf = (date) =>
  new Date(`${date.slice(0, 10)}T12:00`).toLocaleDateString(undefined, { dateStyle: "medium" });

export function clock(seconds, { tenths = false } = {}) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (number) => String(number).padStart(2, "0");
  const fraction = tenths ? `.${Math.floor(10 * (seconds - whole))}` : "";
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}${fraction}`;
}
