// Holds the last state that the program sent and what the player is in the middle of, and draws both.

import { button, h, paint } from './dom.js';
import * as forms from './forms.js';
import { listen, send } from './link.js';
import { BattleMap } from './map.js';
import * as panels from './panels.js';

const TABS = { map: 'Map', act: 'Actions', order: 'Order', log: 'Log' };
const byId = id => document.getElementById(id);

/** `own` is null on the view-only link, and `scene` until the game master has agreed. */
let state = null;
/** The action or the walk that is being put together. */
let draft = null;
let typed = {};
let tab = 'map';
let problem = null;
let isSending = false;

const map = new BattleMap(byId('map'), tapped);
const character = () => state?.own?.character;
const drafted = () => draft?.action
  ? [character()?.readied, ...character()?.choices ?? []].find(own => own?.action === draft.action && own.group === draft.group)
  : null;
const ownToken = () => state.scene.map.tokens.find(token => token.seen.name === state.own?.seat);

function begin(next) {
  [draft, typed, problem] = [next, {}, null];
  draw();
}

async function ask(wish) {
  if (isSending) return;
  isSending = true;
  document.body.classList.add('sending');
  problem = await send(wish);
  isSending = false;
  document.body.classList.remove('sending');
  if (problem) draw(); else begin(null);
}

const steps = { play: wish => ask({ play: wish }), redraw: draw, cancel: () => begin(null) };

function choose(choice) {
  if (choice.aim !== 'nothing' && !choice.blocked && state.scene.map.is_used) tab = 'map';
  begin({ action: choice.action, group: choice.group, targets: [], at: null, slot: choice.slots[0][0] });
}

function tapped(square, token) {
  const choice = drafted();
  problem = null;
  if (choice?.aim === 'targets') {
    if (token && !token.seen.dead) forms.toggleTarget(choice, draft, token.seen.name);
  } else if (choice?.aim === 'spot') {
    draft.at = square;
  } else if (character()?.may_walk && (!token || token.seen.dead)) {
    draft = { at: square };
  } else if (!choice) {
    draft = token ? { looksAt: token.seen.name } : null;
  }
  draw();
}

function drawDock(own, scene) {
  const [me, choice] = [own.character, drafted()];
  const why = problem ?? own.verdict;
  paint('notice', why, () => why && h('p.problem', why));
  const asks = me?.asks.filter(ask => !(draft && ask.kind === 'initiative')) ?? [];
  if (own.pending) return paint('form', own.pending, () => forms.waiting(own.pending, () => ask('withdraw')));
  if (!me) return paint('form', own.seat, () => [h('p.muted', `${own.seat} is not in this fight.`), h('.buttons', button('', 'Pick another', () => ask('leave')))]);
  if (asks.length) return paint('form', asks, () => forms.asked(asks, typed, steps.play));
  if (choice) {
    const targets = forms.likelyTargets(choice, scene.map.tokens, ownToken()).map(({ name, side }) => ({ name, side }));
    const scrolled = document.querySelector('.targets')?.scrollLeft;
    paint('form', [choice, draft, targets], () => forms.action(choice, draft, targets, typed, steps));
    return document.querySelector('.targets')?.scrollTo(scrolled, 0);
  }
  if (draft?.at && me.may_walk) return paint('form', draft, () => forms.walk(draft.at, steps));
  const looked = scene.map.tokens.find(token => token.seen.name === draft?.looksAt)?.seen;
  const last = tab !== 'log' && scene.log.findLast(line => line[0]?.[0] !== 'turn');
  paint('form', [looked, last, scene.offers, me.has_turn, tab], () => [
    looked ? h('p', h('b', looked.name), h('span.muted', ' ', [looked.health, ...looked.conditions].filter(Boolean).join(' · ')))
      : scene.offers.length ? h('p.muted.text', scene.offers.join(' ')) : last && h('.last', panels.logLine(last)),
    me.has_turn && h('.buttons',
      tab !== 'act' && button('.opens-tab', 'Act…', () => { tab = 'act'; draw(); }),
      button('.primary', 'End turn', () => steps.play('end_turn'))),
  ]);
}

function draw() {
  if (!state) return;
  const { own, scene } = state;
  const me = character();
  if (!me && tab === 'act') tab = 'map';
  Object.assign(document.body.dataset, { screen: !scene ? 'door' : own ? 'player' : 'watcher', tab });
  document.body.classList.toggle('own-turn', Boolean(me?.has_turn));
  if (!scene) return paint('door', [own, problem], () => panels.door(own, problem, ask));

  const token = ownToken();
  paint('head', [scene.round, scene.turn, scene.next, scene.rows.length > 0, me?.has_turn], () => panels.head(scene, me?.has_turn));
  paint('self', [me, token?.seen], () => me && panels.self(me, token?.seen));
  paint('act', me, () => me && panels.actions(me, choose, () => confirm(`Give up ${me.name}?`) && ask('leave')));
  if (paint('order', [scene.rows, own?.seat], () => panels.order(scene, own?.seat))) {
    document.querySelector('#order .turn')?.scrollIntoView({ block: 'nearest' });
  }
  if (paint('log', [scene.log, tab], () => panels.log(scene.log))) byId('log').scrollTop = byId('log').scrollHeight;
  paint('tabs', [tab, Boolean(me)], () => Object.entries(TABS).filter(([id]) => me || id !== 'act').map(([id, label]) =>
    button('', label, () => { tab = id; draw(); }, { 'aria-pressed': String(id === tab) })));
  if (own) drawDock(own, scene);
  map.show(scene.map, token, { ...draft, choice: drafted() });
}

function received(next) {
  const wanted = state => JSON.stringify([state?.own?.character?.has_turn, state?.own?.character?.asks]);
  const [before, me] = [state, next.own?.character];
  state = next;
  if (wanted(before) !== wanted(next)) {
    [typed, problem] = [{}, null];
    if (before?.own?.character?.has_turn && !me?.has_turn) draft = null;
    const isCalled = me?.asks.length || (me?.has_turn && !before?.own?.character?.has_turn);
    if (isCalled && navigator.userActivation?.hasBeenActive) navigator.vibrate?.(80);
  }
  draw();
}

listen(received, line => {
  const trouble = { down: 'No connection. Trying again…', revoked: 'This link no longer works. Ask the game master for the new one.' }[line];
  Object.assign(byId('trouble'), { hidden: !trouble, textContent: trouble ?? '' });
  if (line === 'revoked') {
    state = null;
    document.body.dataset.screen = 'door';
    paint('door', line, () => h('h1', 'Skirmish'));
  }
});
