// The board as the party sees it. It is drawn in feet, with y turned over, and moved by dragging and pinching.

import { button, h, put, sideColour, svg } from './dom.js';

const SQUARE = 5;
// Pixels to a foot. A square is never drawn too small for a thumb unless the player asks for that.
const [FARTHEST, BY_THUMB, USUAL, NEAREST] = [0.8, 6.5, 11, 30];
const MOST_NAMES = 40;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const box = ([x1, y1], [x2, y2]) => ({ x: Math.min(x1, x2), y: -Math.max(y1, y2), width: Math.abs(x2 - x1), height: Math.abs(y2 - y1) });
const circle = (kind, [x, y], r, more) => svg('circle', { class: kind, cx: x, cy: -y, r, ...more });
const line = (kind, [x1, y1], [x2, y2], more) => svg('line', { class: kind, x1, y1: -y1, x2, y2: -y2, ...more });
const square = (kind, [x, y], side) => svg('rect', { class: kind, ...box([x - side / 2, y - side / 2], [x + side / 2, y + side / 2]) });

function initials(name) {
  const [, stem, number] = name.match(/^(.*) #(\d+)$/) ?? [];
  if (stem) return [...stem][0] + number;
  return (name.includes(' ') ? name.split(/\s+/).map(word => [...word][0]) : [...name]).slice(0, 2).join('');
}

function area([shape, length, width], from, at) {
  if (shape === 'sphere') return circle('aim', at, length);
  if (shape === 'cube') return square('aim', at, length);
  const degrees = -Math.atan2(at[1] - from[1], at[0] - from[0]) * 180 / Math.PI;
  const start = shape === 'cone' ? 0 : width / 2;
  const points = `0,${start} ${length},${width / 2} ${length},${-width / 2} 0,${-start}`;
  return svg('polygon', { class: 'aim', points, transform: `translate(${from[0]} ${-from[1]}) rotate(${degrees})` });
}

function zone({ shape: [kind, from, to, spread], fixed, murky }) {
  const look = ['zone', fixed && 'fixed', murky && 'murky'].filter(Boolean).join(' ');
  if (kind === 'sphere') return circle(look, from, to);
  if (kind === 'rect') return svg('rect', { class: look, ...box(from, to) });
  return line('strip', from, to, { 'stroke-width': 2 * spread });
}

/** Covers everything but these stretches of squares. */
function veil(kind, runs) {
  const holes = runs.map(([x, y, length]) => `M${(x - 0.5) * SQUARE} ${(-y - 0.5) * SQUARE}h${length * SQUARE}v${SQUARE}h${-length * SQUARE}z`);
  return svg('path', { class: kind, 'fill-rule': 'evenodd', d: `M-9999 -9999H9999V9999H-9999z${holes.join('')}` });
}

function token(own, isTarget) {
  const [at, radius] = [own.at, own.squares * SQUARE / 2];
  const { name, side, share, dead } = own.seen;
  const ring = radius * 0.82;
  return svg('g', { class: dead ? 'token dead' : 'token', role: 'img', 'aria-label': name },
    own.turn && circle('has-turn', at, radius * 1.04),
    isTarget && circle('target', at, radius * 1.1),
    circle('track', at, ring, { 'stroke-width': radius * 0.15 }),
    share > 0 && circle('health', at, ring, {
      'stroke-width': radius * 0.15, pathLength: 1, 'stroke-dasharray': share < 1 && `${share} 1`, transform: `rotate(-90 ${at[0]} ${-at[1]})`,
    }),
    circle('', at, radius * 0.66, { fill: sideColour(side) }),
    // A browser places text of a font size as small as a foot badly, so it is drawn large and scaled down.
    svg('text', { class: 'initials', 'font-size': 20, transform: `translate(${at[0]} ${-at[1]}) scale(${radius * 0.031})` }, initials(name)));
}

export class BattleMap {
  /** `onTap` gets the middle of a square, and the token that is there. */
  constructor(element, onTap) {
    Object.assign(this, { element, onTap, centre: [0, 0], scale: USUAL, isMoved: false, fingers: new Map() });
    const pattern = svg('pattern', { id: 'grid', x: SQUARE / 2, y: SQUARE / 2, width: SQUARE, height: SQUARE, patternUnits: 'userSpaceOnUse' },
      svg('path', { class: 'grid', d: `M${SQUARE} 0H0V${SQUARE}` }));
    this.grid = svg('rect', { fill: 'url(#grid)' });
    [this.picture, this.ground, this.pieces, this.names] = [svg('g'), svg('g'), svg('g'), svg('g')];
    this.board = svg('svg', {
      onpointerdown: event => this.press(event),
      onpointermove: event => this.drag(event),
      onpointerup: event => this.lift(event),
      onpointercancel: event => this.fingers.delete(event.pointerId),
      onwheel: event => { event.preventDefault(); this.zoom(Math.exp(-event.deltaY / 500), event); },
    }, svg('defs', {}, pattern), this.picture, this.grid, this.ground, this.pieces, this.names);
    put(element, this.board, h('.zoom',
      button('', '+', () => this.zoom(1.4), { 'aria-label': 'Zoom in' }),
      button('', '−', () => this.zoom(1 / 1.4), { 'aria-label': 'Zoom out' }),
      button('', 'Fit', () => { this.isMoved = false; this.frame(); })));
    new ResizeObserver(() => this.frame()).observe(element);
  }

  show(map, me, { choice, targets = [], at }) {
    Object.assign(this, { map, me });
    const { walls, zones, fog, image } = map.ground;
    this.lay(image);
    put(this.ground,
      map.rooms.map(([from, to]) => svg('rect', { class: 'room', ...box(from, to) })),
      zones.map(zone),
      fog && [veil('unseen', fog.seen), veil('unexplored', fog.explored)],
      walls.map(([from, to, kind, state]) => line(`wall is-${kind} is-${state}`, from, to)));
    put(this.pieces,
      at && me && (choice?.area ? area(choice.area, me.at, at) : line('way', me.at, at)),
      [...map.tokens].sort((one, other) => other.seen.dead - one.seen.dead).map(own => token(own, targets.includes(own.seen.name))),
      at && square('spot', at, SQUARE));
    // The board must not slide away under a finger that is aiming.
    if (at || targets.length) this.place(); else this.frame();
  }

  /** The old image stays until the new one has come, so that the map does not flicker as it is explored. */
  lay(image) {
    if (image?.version === this.version) return;
    this.version = image?.version;
    if (!image) return put(this.picture);
    const fresh = svg('image', { href: `map.jpg?${image.version}`, preserveAspectRatio: 'none', ...box(...image.box) });
    fresh.addEventListener('load', () => { while (fresh.previousSibling) fresh.previousSibling.remove(); });
    this.picture.append(fresh);
  }

  /** Shows everyone or, where that would be too small, those near the player. It leaves a view of their own alone. */
  frame() {
    const { clientWidth: width, clientHeight: height } = this.element;
    const spots = this.map?.tokens.map(own => own.at) ?? [];
    if (!this.isMoved && spots.length && width) {
      const [low, high] = [Math.min, Math.max].map(end => [0, 1].map(axis => end(...spots.map(spot => spot[axis]))));
      const fit = Math.min(width / (high[0] - low[0] + 20), height / (high[1] - low[1] + 16));
      this.scale = clamp(fit, this.me ? BY_THUMB : FARTHEST, Math.max(USUAL, Math.min(width, height) / 45));
      this.centre = [width, height].map((size, axis) => {
        const [own, slack] = [this.me && this.me.at[axis], Math.max(size / this.scale / 2 - 12, 0)];
        return this.me && fit < BY_THUMB ? clamp((low[axis] + high[axis]) / 2, own - slack, own + slack) : (low[axis] + high[axis]) / 2;
      });
    }
    this.place();
  }

  place() {
    const [width, height] = [this.element.clientWidth / this.scale, this.element.clientHeight / this.scale];
    const view = { x: this.centre[0] - width / 2, y: -this.centre[1] - height / 2, width, height };
    this.board.setAttribute('viewBox', Object.values(view).join(' '));
    for (const name in view) this.grid.setAttribute(name, view[name]);
    this.board.style.setProperty('--pixel', `${1 / this.scale}px`);
    this.label();
  }

  /** Each name stands under its token wherever it covers no other token or name. */
  label() {
    const tokens = this.map?.tokens.filter(own => !own.seen.dead) ?? [];
    const size = parseFloat(getComputedStyle(this.element).fontSize) * 0.72 / this.scale;
    const taken = tokens.map(own => [...own.at, own.squares * 2.2, own.squares * 2.2]);
    put(this.names, tokens.length <= MOST_NAMES && tokens.map(own => {
      const [x, y] = [own.at[0], own.at[1] - own.squares * SQUARE / 2 - size * 0.75];
      const [across, up] = [own.seen.name.length * size * 0.29, size / 2];
      if (taken.some(other => Math.abs(other[0] - x) < other[2] + across && Math.abs(other[1] - y) < other[3] + up)) return null;
      taken.push([x, y, across, up]);
      return svg('text', { class: 'label', x, y: -y, 'font-size': size }, own.seen.name);
    }));
  }

  spotOf({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return [this.centre[0] + (clientX - left - width / 2) / this.scale, this.centre[1] - (clientY - top - height / 2) / this.scale];
  }

  /** What lies under `pointer` stays there. */
  zoom(factor, pointer) {
    const [about, before] = [pointer ? this.spotOf(pointer) : this.centre, this.scale];
    this.scale = clamp(before * factor, FARTHEST, NEAREST);
    this.centre = about.map((own, axis) => own + (this.centre[axis] - own) * before / this.scale);
    this.isMoved = true;
    this.place();
  }

  press(event) {
    this.board.setPointerCapture(event.pointerId);
    this.fingers.set(event.pointerId, event);
    this.isTap = this.fingers.size === 1;
  }

  drag(event) {
    const gap = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
    const last = this.fingers.get(event.pointerId);
    if (!last || (this.isTap && gap(last, event) < 10)) return;
    this.fingers.set(event.pointerId, event);
    [this.isTap, this.isMoved] = [false, true];
    const other = [...this.fingers.values()].find(finger => finger !== event);
    if (other) return this.zoom(gap(event, other) / (gap(last, other) || 1), other);
    this.centre = [this.centre[0] - (event.clientX - last.clientX) / this.scale, this.centre[1] + (event.clientY - last.clientY) / this.scale];
    this.place();
  }

  lift(event) {
    if (!this.fingers.delete(event.pointerId) || !this.isTap) return;
    const spot = this.spotOf(event);
    const under = this.map.tokens.filter(own => own.at.every((centre, axis) => Math.abs(centre - spot[axis]) <= own.squares * SQUARE / 2));
    this.onTap(spot.map(own => Math.round(own / SQUARE) * SQUARE), under.find(own => !own.seen.dead) ?? under[0]);
  }
}
