// Elements are built and never parsed, so whatever a name holds stays text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name === 'style') for (const property in value) element.style.setProperty(property, value[property]);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...present(children));
  return element;
}

const present = children => children.flat(Infinity).filter(child => child || child === 0);

/** `h('p.muted', {title: 'Hint'}, 'text')`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const element = fill(document.createElement(tag || 'div'), attributes, rest);
  element.classList.add(...classes);
  return element;
}

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const button = (kind, label, onclick, more = {}) => h(`button${kind}`, { type: 'button', onclick, ...more }, label);

export const put = (element, ...children) => element.replaceChildren(...present(children));

const painted = new Map();

/** Rebuilds an element only when what it shows has changed, so that no tap or half-typed number is lost. */
export function paint(id, shown, build) {
  const key = JSON.stringify(shown);
  if (painted.get(id) === key) return false;
  painted.set(id, key);
  put(document.getElementById(id), build());
  return true;
}

const SERIES = ['#b78cf0', '#4fc9bd', '#f09d51', '#e884be', '#b4cc5e', '#c2a88a'];
const SIDES = new Map([['party', '#5aa9f0'], ['blue', '#5aa9f0'], ['foes', '#ee7565'], ['red', '#ee7565']]);

export function sideColour(side) {
  if (!side) return '#9aa3b2';
  return SIDES.get(side) ?? SERIES[new TextEncoder().encode(side).reduce((sum, byte) => sum + byte, 0) % SERIES.length];
}
