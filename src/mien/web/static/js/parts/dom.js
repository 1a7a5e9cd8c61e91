// Build elements. Strings always become text, never markup.

export function h(description, attributes = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Wraps an async function so that only its latest call's result is used. */
export function latest(load, use) {
  let calls = 0;
  return async (...values) => {
    const call = ++calls;
    const result = await load(...values);
    if (call === calls) use(result);
  };
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
