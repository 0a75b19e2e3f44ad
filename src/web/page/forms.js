// The dock under the thumb: what the fight asks of this player, or the action that they are putting together.

import { button, h } from './dom.js';
import { dot } from './panels.js';

const title = (text, detail) => h('.title', h('b', text), detail && h('span.muted', detail));

/** A box for what real dice showed. `typed` keeps it through a rebuild of its form. */
const number = (typed, name, label, min, max, required) => h('input', {
  type: 'number', inputmode: min < 0 ? null : 'numeric', min, max, required, placeholder: label, 'aria-label': label,
  value: typed[name], oninput: event => { typed[name] = event.target.value; },
});

const form = (submit, ...children) => h('form', { onsubmit: event => { event.preventDefault(); submit(); } }, children);
const primary = (label, disabled = false) => h('button.primary', { disabled }, label);

function offers(all, play) {
  const take = (offer, slot) => () => play({ react: { action: offer.action, slot } });
  return h('.ask', all.map((offer, place) => [
    offer.cause !== all[place - 1]?.cause && title(offer.cause),
    h('p.muted.text', offer.advice && h('b', `It ${offer.advice}. `), offer.detail),
    h('.buttons',
      button('.primary', offer.title, take(offer, null)),
      offer.slots.map(level => button('.narrow', `L${level}`, take(offer, level), { 'aria-label': `${offer.title} at level ${level}` })),
      place === all.length - 1 && button('', 'Pass', () => play('pass'))),
  ]));
}

/** What is asked first, if anything is. */
export function asked(asks, typed, play) {
  const [ask] = asks;
  const ours = wish => button('', 'Roll for me', () => play(wish));
  switch (ask?.kind) {
    case 'offer':
      return offers(asks.filter(own => own.kind === 'offer'), play);
    case 'save':
      return h('.ask', form(() => play({ [ask.by_face ? 'save' : 'save_total']: Number(typed.face) }), title(ask.what),
        h('.buttons', ask.by_face ? number(typed, 'face', 'Your d20', 1, 20, true) : number(typed, 'face', 'Your total', -20, 99, true), primary('Send'), ours({ save: null }))));
    case 'damage':
      return h('.ask', form(() => play({ damage: ask.parts.map((_, n) => Number(typed[n])) }), title('A hit! Roll its damage.'),
        h('.buttons', ask.parts.map((part, n) => number(typed, n, part, 0, 9999, true))),
        h('.buttons', primary('Deal it'), ours({ damage: null }))));
    case 'initiative':
      return h('.ask', form(() => play({ initiative: Number(typed.score) }),
        title('Initiative', ask.given == null ? 'With your bonus. Leave it, and it is rolled for you.' : `Yours is ${ask.given}.`),
        h('.buttons', number(typed, 'score', 'Your total', 0, 60, true), primary(ask.given == null ? 'Send' : 'Change it'))));
  }
}

export const targetLimit = (choice, draft) => (choice.slots.find(([level]) => level === draft.slot) ?? choice.slots[0])[1];

/** Adds a target to a draft, or takes it off. Darts and blows may go to one creature again, until all are spent. */
export function toggleTarget(choice, draft, name) {
  const limit = targetLimit(choice, draft);
  if (draft.targets.includes(name) && !(choice.may_repeat && draft.targets.length < limit)) {
    draft.targets = draft.targets.filter(other => other !== name);
  } else {
    draft.targets = [...draft.targets, name].slice(-limit);
  }
}

/** Those whom it is most likely meant for come first, and of those the nearest. */
export function likelyTargets(choice, tokens, me) {
  const isUnlikely = token => Number((token.seen.side === me?.seen.side) === choice.is_harmful) + Number(token.thing);
  const distance = token => me ? Math.hypot(token.at[0] - me.at[0], token.at[1] - me.at[1]) : 0;
  return tokens.filter(token => !token.seen.dead)
    .sort((one, other) => isUnlikely(one) - isUnlikely(other) || distance(one) - distance(other))
    .map(token => token.seen);
}

export function action(choice, draft, targets, typed, { play, redraw, cancel }) {
  const change = edit => () => { edit(); redraw(); };
  const limit = targetLimit(choice, draft);
  const target = ({ name, side }) => {
    const count = draft.targets.filter(other => other === name).length;
    return button('.option', [dot(side), name, count > 1 && ` ×${count}`], change(() => toggleTarget(choice, draft, name)),
      { 'aria-pressed': String(count > 0), 'aria-label': name });
  };
  const slot = ([level, most]) => button('.option', `Level ${level}`,
    change(() => Object.assign(draft, { slot: level, targets: draft.targets.slice(0, most) })),
    { 'aria-pressed': String(level === draft.slot) });
  const isAimed = { nothing: true, targets: draft.targets.length > 0, spot: draft.at != null }[choice.aim];
  const submit = () => {
    const real = choice.real_dice && typed.real ? { [choice.real_dice]: Number(typed.real) } : {};
    const named = { action: choice.action, targets: draft.targets, at: draft.at, slot: draft.slot, ...real };
    play(choice.group === 'Readied' ? { react: named } : { act: named });
  };
  const verb = choice.group === 'Spells' ? 'Cast' : choice.group === 'Attacks' ? 'Attack' : 'Do it';
  return form(submit,
    title(choice.title, choice.detail),
    choice.text && (choice.aim === 'nothing' || choice.blocked) && h('p.muted.text', choice.text),
    choice.blocked ? h('p.problem', choice.blocked) : [
      choice.slots.length > 1 && h('.options', choice.slots.map(slot)),
      choice.aim === 'targets' && limit > 1 && limit < 30 && h('p.muted', `${draft.targets.length} of up to ${limit} chosen`),
      choice.aim === 'targets' && h('.options.targets', targets.map(target)),
      choice.aim === 'spot' && h('p.muted', draft.at ? 'Tap the map to aim again.' : 'Tap the map to aim.'),
    ],
    h('.buttons',
      button('', 'Cancel', cancel),
      !choice.blocked && choice.real_dice === 'face' && number(typed, 'real', 'Real d20?', 1, 20, false),
      !choice.blocked && choice.real_dice === 'total' && number(typed, 'real', 'Real total?', 1, 9999, false),
      !choice.blocked && primary(verb, !isAimed)));
}

export const walk = (to, { play, cancel }) => h('.buttons', button('', 'Cancel', cancel), button('.primary', 'Walk here', () => play({ walk: to })));

export const waiting = (words, withdraw) => [title(`${words}.`, 'Waiting for the game master…'), h('.buttons', button('', 'Take it back', withdraw))];
