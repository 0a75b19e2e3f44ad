//! Taking over a fighter: keys, the pointer and a gamepad become its steps, its aim and its actions.

use bevy_egui::egui::{Context, Event, Key, PointerButton, Pos2, Response, Ui, Vec2, vec2};

use super::{
    Playback,
    action_bar::{self, DODGE, slots},
    bindings::{Bindings, Control},
    dummy::{Input, Tape},
    gamepad::Pad,
};
use crate::{
    data::lookup::Lookup,
    gui::{
        board::{
            BoardDisplay,
            camera::{feet, snap},
            canvas::Canvas,
        },
        fight::Fight,
        theme::{self, DAMAGE, GROUND, TURN},
    },
    rules::creature::{Life, Pilot},
    session::{Request, Use},
    units::{CreatureId, Degrees, Feet, Ticks},
    view::{ActionLine, Board, Sheet},
};

/// A key that is pressed a little early still counts.
const PATIENCE: Ticks = Ticks(24);
/// How far ahead a gamepad aims, in feet.
const STICK_REACH: f32 = 15.0;
const STEPS: [(Control, Key, Vec2); 4] = [
    (Control::Up, Key::ArrowUp, vec2(0.0, 1.0)),
    (Control::Left, Key::ArrowLeft, vec2(-1.0, 0.0)),
    (Control::Down, Key::ArrowDown, vec2(0.0, -1.0)),
    (Control::Right, Key::ArrowRight, vec2(1.0, 0.0)),
];

#[derive(Default)]
pub struct Controls {
    pub keys: Bindings,
    pub pad: Pad,
    /// A dummy's inputs, as they are recorded or played back.
    pub tape: Option<Tape>,
    fighter: Option<CreatureId>,
    walk: Vec2,
    blocking: bool,
    /// The spot that is pointed at, in feet.
    aim: Option<Pos2>,
    /// A gamepad was used since the pointer last moved.
    is_on_pad: bool,
    lock_on: Option<CreatureId>,
    wants_lock: bool,
    command: Option<Command>,
    /// Why the last command came to nothing, and when.
    refusal: Option<(String, Ticks)>,
    sheet: Option<Sheet>,
}

#[derive(Clone, Copy)]
struct Command {
    control: Control,
    /// When the session first heard of it.
    since: Option<Ticks>,
    /// Its key is still down, which charges an action that can be charged.
    is_held: bool,
    /// For how long it was.
    charge: Ticks,
}

impl Command {
    fn new(control: Control, is_held: bool) -> Self {
        Self { control, since: None, is_held, charge: Ticks::ZERO }
    }
}

impl Controls {
    pub fn fighter(&self) -> Option<CreatureId> {
        self.fighter
    }

    pub fn take_over(&mut self, id: CreatureId, playback: &mut Playback) {
        let tape = self.tape.take().filter(|tape| tape.is_recording() == (tape.who == id));
        *self = Self { fighter: Some(id), keys: std::mem::take(&mut self.keys), tape, ..Self::default() };
        playback.playing = true;
    }

    /// Gives true while it has the keyboard. Any box but the console keeps it, once clicked.
    pub fn take_keys(&mut self, ctx: &Context, playback: &mut Playback) -> bool {
        if self.fighter.is_some() {
            ctx.memory_mut(|memory| memory.surrender_focus(crate::gui::prompt::field_id()));
        }
        (self.walk, self.blocking) = (Vec2::ZERO, false);
        if self.fighter.is_none() || ctx.text_edit_focused() {
            return false;
        }
        ctx.input_mut(|input| {
            let held = STEPS
                .iter()
                .filter(|(control, arrow, _)| input.key_down(self.keys.key(*control)) || input.key_down(*arrow));
            self.walk = held.fold(self.pad.walk, |sum, (_, _, step)| sum + *step);
            self.blocking = self.pad.blocking
                || input.modifiers.shift
                || input.pointer.secondary_down()
                || input.key_down(self.keys.key(Control::Block));
            self.is_on_pad = self.pad != Pad::default() || (self.is_on_pad && input.pointer.delta() == Vec2::ZERO);
            self.wants_lock |= input.pointer.button_pressed(PointerButton::Middle);
            for (control, is_down) in self.keys.changes(input).into_iter().chain(std::mem::take(&mut self.pad.changes))
            {
                match (control, is_down) {
                    (Control::Pause, true) => playback.playing ^= true,
                    (Control::LockOn, true) => self.wants_lock = true,
                    (Control::Slot(_) | Control::Dodge, true) => self.command = Some(Command::new(control, true)),
                    (_, false) => {
                        self.command.iter_mut().filter(|own| own.control == control).for_each(|own| own.is_held = false)
                    }
                    _ => {}
                }
            }
            self.fighter.take_if(|_| input.key_pressed(Key::Escape));
            input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_)));
        });
        ctx.memory_mut(|memory| memory.move_focus(bevy_egui::egui::FocusDirection::None));
        true
    }

    pub fn aim(&mut self, board: &Response, display: &BoardDisplay) {
        let pointed = board.hover_pos().or(board.interact_pointer_pos()).filter(|_| !self.is_on_pad);
        self.aim = pointed.map(|at| display.camera.on_board(at)).or(self.aim);
        if board.is_pointer_button_down_on()
            && board.ctx.input(|input| input.pointer.button_down(PointerButton::Primary))
            || board.clicked()
        {
            self.command = self.command.or(Some(Command::new(Control::Slot(0), false)));
        }
    }

    /// Before the ticks of a frame of play.
    pub fn steer(&mut self, fight: &mut Fight) {
        if fight.steered.map(|(id, _)| id) != self.fighter {
            fight.release();
        }
        if let Some(tape) = self.tape.as_mut().filter(|tape| Some(tape.who) != self.fighter) {
            tape.play(fight);
        }
        // A rewind, or an autosave made in play, brings back whoever was steered then.
        let is_ours = |id| Some(id) == self.fighter || self.tape.as_ref().is_some_and(|tape| tape.who == id);
        let strays = fight.board.tokens.iter().filter(|token| token.steered && !is_ours(token.id));
        for id in strays.map(|token| token.id).collect::<Vec<_>>() {
            fight.session.execute(Request::Steer(id, None)).ok();
        }
        let Some(token) = self.fighter.and_then(|id| fight.board.token(id)) else { return };
        if let Some(way) = [self.pad.aim, self.walk].into_iter().find(|way| self.is_on_pad && *way != Vec2::ZERO) {
            self.aim = Some(feet(token.position) + way.normalized() * STICK_REACH);
        }
        if std::mem::take(&mut self.wants_lock) {
            self.lock_on = if self.lock_on.is_some() { None } else { self.target(&fight.board, token.id, true) };
        }
        self.lock_on = self.lock_on.filter(|id| fight.board.token(*id).is_some_and(|foe| foe.life != Life::Dead));
        let direction =
            |way: Vec2| (way != Vec2::ZERO).then(|| Degrees::from_f64(f64::from(way.angle().to_degrees().round())));
        let heading = direction(self.walk);
        let aimed = self.aim.and_then(|aim| direction(aim - feet(token.position)));
        // A dodge goes the way that the fighter faces.
        let is_dodging = self.command.is_some_and(|command| command.control == Control::Dodge);
        let facing = heading.filter(|_| is_dodging).or(aimed.filter(|_| self.lock_on.is_none()));
        let (id, pilot) = (token.id, Pilot { heading, facing, blocking: self.blocking, lock_on: self.lock_on });
        if fight.steered != Some((id, pilot)) && fight.execute_quietly(Request::Steer(id, Some(pilot))) {
            fight.steered = Some((id, pilot));
            self.tape.iter_mut().for_each(|tape| tape.note(fight.table.time, Input::Steer(pilot)));
        }
    }

    /// After them. The rules say whether a busy fighter may cut in or wait; what they refuse is tried again for a moment.
    pub fn act(&mut self, fight: &mut Fight) {
        let now = fight.table.time;
        let (Some(mut command), Some(sheet)) = (self.command, &self.sheet) else { return };
        let since = *command.since.get_or_insert(now);
        let action = if let Control::Slot(index) = command.control { slots(sheet).nth(index) } else { None };
        let charge = action.and_then(|action| action.def.charge);
        if let Some(charge) = charge.filter(|_| command.is_held) {
            (command.charge, command.is_held) = (now - since, now - since < charge.up_to);
        }
        self.command = Some(command);
        if charge.is_some() && command.is_held {
            return;
        }
        let order = match action {
            Some(action) => Some(Use {
                hold: charge.map(|charge| command.charge.min(charge.up_to)),
                ..self.order(action, &fight.board, sheet.id)
            }),
            None => {
                dodge(fight, sheet).filter(|order| command.control == Control::Dodge && (sheet.is_free || !order.force))
            }
        };
        let result = order.map(|order| fight.session.execute(Request::Use(order.clone())).map(|_| order));
        match result {
            Some(Ok(order)) => {
                self.tape.iter_mut().for_each(|tape| tape.note(now, Input::Use(Box::new(order.clone()))))
            }
            _ if !sheet.is_free && now <= since + command.charge + PATIENCE => return,
            Some(Err(refusal)) if sheet.is_free => self.refusal = Some((refusal.to_string(), now)),
            _ => {}
        }
        self.command = None;
    }

    /// Whom an action would go to: the foe that is locked on to or, of those that it is meant for, the nearest to the aim.
    fn target(&self, board: &Board, user: CreatureId, is_harmful: bool) -> Option<CreatureId> {
        let user = board.token(user)?;
        let from = self.aim.unwrap_or(feet(user.position));
        let fitting =
            board.tokens.iter().filter(|token| token.life != Life::Dead && (token.side != user.side) == is_harmful);
        self.lock_on.filter(|_| is_harmful).or_else(|| {
            fitting.min_by_key(|token| feet(token.position).distance_sq(from).to_bits()).map(|token| token.id)
        })
    }

    fn order(&self, action: &ActionLine, board: &Board, user: CreatureId) -> Use {
        let at = self
            .aim
            .filter(|_| action.def.area.is_some() && action.is_aimed() && self.lock_on.is_none())
            .map(|aim| snap(aim, 0.1));
        // A swing goes where its user faces, so it needs a target only to track or to lunge at.
        let follows = action.def.swing.is_none() || action.def.lunge > Feet::ZERO || self.lock_on.is_some();
        let target =
            self.target(board, user, action.is_harmful).filter(|_| action.is_aimed() && at.is_none() && follows);
        Use { user, action: action.def.id, targets: target.into_iter().collect(), at, ..Use::default() }
    }

    /// Follows the fight: the fighter's sheet, and its end.
    pub fn refresh(&mut self, fight: &Fight) {
        let is_up =
            |id: &CreatureId| fight.table.realtime && fight.table.row(*id).is_some_and(|row| row.life != Life::Dead);
        self.fighter = self.fighter.filter(is_up);
        self.tape.take_if(|tape| !is_up(&tape.who));
        if let Some(tape) = self.tape.as_mut().filter(|tape| tape.is_recording() && Some(tape.who) != self.fighter) {
            tape.finish(fight.table.time);
        }
        let who = self.fighter.and_then(|id| fight.session.entity(id));
        self.sheet = who.map(|who| Sheet::of(fight.session.world(), fight.session.arena(), who));
    }

    /// The action bar, from the bottom up, and a mark on the foe that is aimed at.
    pub fn show(&mut self, ui: &mut Ui, canvas: &mut Canvas, display: &BoardDisplay, fight: &Fight) {
        let Some(sheet) = self.sheet.as_ref().filter(|_| self.fighter.is_some()) else { return };
        if let Some(foe) = self.target(&fight.board, sheet.id, true).and_then(|id| fight.board.token(id)) {
            let (centre, radius) = display.place_of(foe);
            let (width, colour) = if self.lock_on.is_some() { (4.0, TURN) } else { (2.5, DAMAGE) };
            for quarter in [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)] {
                canvas.arc(centre, radius + 13.0, width, quarter.normalized(), 0.45, colour);
            }
        }
        let [up, left, down, right, lock, pause] =
            [Control::Up, Control::Left, Control::Down, Control::Right, Control::LockOn, Control::Pause]
                .map(|own| self.keys.name(own));
        let ending = if self.tape.as_ref().is_some_and(Tape::is_recording) { "end the recording" } else { "hand back" };
        let hint =
            format!("{up}{left}{down}{right} move · Shift block · {lock} lock on · {pause} pause · Esc {ending}");
        ui.label(theme::muted(hint).size(12.0).background_color(GROUND));
        self.command =
            action_bar::show(ui, sheet, &self.keys).map(|control| Command::new(control, false)).or(self.command);
        let charging = self.command.filter(|own| own.is_held && !own.charge.is_zero());
        charging.inspect(|own| {
            drop(
                ui.label(
                    theme::strong(format!("Charging {:.1} s", own.charge.as_secs_f64()))
                        .color(TURN)
                        .background_color(GROUND),
                ),
            )
        });
        if let Some((text, _)) =
            self.refusal.as_ref().filter(|(_, when)| (*when..*when + Ticks::seconds(2)).contains(&fight.table.time))
        {
            ui.label(theme::muted(text).color(DAMAGE).size(13.0).background_color(GROUND));
        }
    }
}

/// Its own dodge or else, so that any fighter can be tried out, the library's for free.
fn dodge(fight: &Fight, sheet: &Sheet) -> Option<Use> {
    let order = |action, force| Use { user: sheet.id, action, force, ..Use::default() };
    if let Some(own) = sheet.actions.iter().find(|action| action.def.has_tag(DODGE)) {
        return Some(order(own.def.id, false));
    }
    let (world, who) = (fight.session.world(), fight.session.entity(sheet.id)?);
    let library = Lookup::of(world, fight.session.arena()).all(|all| &all.actions);
    let cooldowns = &crate::rules::creature::read::<crate::rules::creature::Activity>(world, who).cooldowns;
    let borrowed = library.into_values().find(|action| action.has_tag(DODGE))?;
    (!cooldowns.contains_key(&borrowed.timer())).then(|| order(borrowed.id, true))
}
