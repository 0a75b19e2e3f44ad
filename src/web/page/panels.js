// The parts of the page that show the fight and ask for nothing.

import { button, h, sideColour } from './dom.js';
import { recall, remember } from './link.js';

export const dot = side => h('i.dot', { style: { background: sideColour(side) } });
const bar = share => share != null && h('.bar', h('i', { style: { width: `${Math.min(share, 1) * 100}%` } }));
const chips = all => all.length > 0 && h('.chips', all.map(text => h(text.endsWith(' temp') ? 'span.chip.temp' : 'span.chip', text)));

/** Where a phone with no character picks one. */
export function door(own, problem, ask) {
  const title = [h('h1', 'Skirmish')];
  const why = problem ?? own.verdict;
  if (own.pending) {
    return [title, h('p', `${own.pending}.`), h('p.muted', 'Waiting for the game master…'), button('', 'Cancel', () => ask('withdraw'))];
  }
  const name = h('input', {
    value: recall('name') ?? '', maxlength: 32, autocomplete: 'given-name', oninput: () => remember('name', name.value),
  });
  const join = who => button('.pick', [dot('party'), h('b', who.name), who.taken && h('span.muted', 'on another phone')],
    () => ask({ join: { character: who.name, player: name.value } }));
  return [
    title,
    why && h('p.problem', why),
    h('label', h('h2', 'Your name, if you like'), name),
    h('h2', 'Who do you play?'),
    own.cast.length ? own.cast.map(join) : h('p.muted', 'This fight has no player characters yet.'),
  ];
}

export function head(scene, hasTurn) {
  if (!scene.round) return h('b', scene.rows.length ? 'Before initiative' : 'Waiting for the fight');
  return [
    h('b', `Round ${scene.round}`, scene.turn && ` · ${hasTurn ? 'Your turn' : scene.turn}`),
    scene.next && h('span', `Next: ${scene.next}`),
  ];
}

export function self(character, seen) {
  const share = ([name, isLeft]) => h(isLeft ? 'span.share' : 'span.share.spent', { 'aria-label': isLeft ? name : `${name}, used` }, name);
  return [
    h('.line', h('b.name', character.name), h('span.muted', `AC ${character.ac}`), h('b', seen?.health)),
    bar(seen?.share),
    character.shares.length > 0 && h('.chips',
      character.shares.map(share),
      character.attacks_left > 0 && h('span.share', `+${character.attacks_left} attack${character.attacks_left > 1 ? 's' : ''}`),
      character.movement != null && h(character.movement ? 'span.share' : 'span.share.spent', `${character.movement} ft`)),
    chips(seen?.conditions ?? []),
  ];
}

export function order(scene, me) {
  const row = ({ initiative, surprised, turn, next, seen }) => h(`li.row${turn ? '.turn' : ''}${seen?.dead ? '.dead' : ''}`,
    { 'aria-current': turn && 'true' },
    h('b.score', initiative ?? '–'),
    h('.rest',
      h('.line', dot(seen?.side), h('b.name', seen?.name ?? '???', me && seen?.name === me && h('span.muted', ' you')),
        (turn || next) && h('span.mark', turn ? 'now' : 'next'), h('span.muted', seen?.health)),
      bar(seen?.share),
      chips([...surprised ? ['Surprised'] : [], ...seen?.conditions ?? []])));
  return [h('h2', 'Initiative'), scene.rows.length ? h('ol', scene.rows.map(row)) : h('p.muted', 'Nobody is in the fight yet.')];
}

export const logLine = spans => h('p', spans.map(([tone, text]) => h(`span.tone-${tone}`, text)));

export const log = lines => [h('h2', 'Log'), lines.length ? lines.map(logLine) : h('p.muted', 'Nothing has happened yet.')];

const GROUPS = ['Readied', 'Attacks', 'Spells', 'Features', 'Anyone can'];

export function actions(character, choose, leave) {
  const pips = (left, most) => most > 8 ? `${left} / ${most}` : Array.from({ length: most }, (_, n) => h(n < left ? 'i.pip' : 'i.pip.spent'));
  const stock = ([label, left, most]) => h('.line', h('span.name', label), h('span', { 'aria-label': `${left} of ${most}` }, pips(left, most)));
  const choice = own => button(own.blocked ? '.choice.blocked' : '.choice',
    [h('.line', h('b.name', own.title), own.takes !== 'action' && h('span.mark', own.takes)), own.group !== 'Anyone can' && h('span.muted', own.detail)],
    () => choose(own), { 'aria-label': own.title });
  const all = [character.readied, ...character.choices].filter(Boolean);
  const group = name => {
    const own = all.filter(choice => choice.group === name);
    return own.length > 0 && [h('h2', name), h(name === 'Anyone can' ? '.choices.short' : '.choices', own.map(choice))];
  };
  return [
    character.stocks.length > 0 && h('.stocks', character.stocks.map(stock)),
    GROUPS.map(group),
    h('p.muted.summary', character.summary),
    button('.quiet', 'Give up this character', leave),
  ];
}
