//! Taking over a fighter: the keys and the pointer become its steps, its aim and its actions.

use bevy_egui::egui::{
    Align2, Context, Event, Key, PointerButton, Pos2, Rect, Response, Sense, Stroke, StrokeKind, TextFormat, Ui, Vec2,
    pos2, vec2,
};

use super::playback::Playback;
use crate::{
    data::lookup::Lookup,
    gui::{
        board::{BoardDisplay, camera::feet, canvas::Canvas},
        fight::Fight,
        theme::{self, CARD, DAMAGE, GROUND, MUTED, TEXT, TURN},
        widgets,
    },
    rules::creature::{Life, Pilot},
    session::{Request, Use},
    units::{CreatureId, Degrees, Id, Ticks},
    view::{ActionLine, Board, Sheet},
};

const DODGE: Id = Id::known("dodge");
/// A key that is pressed a little early still counts.
const PATIENCE: Ticks = Ticks(24);
const SLOT_KEYS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];
const STEPS: [(Key, Key, Vec2); 4] = [
    (Key::W, Key::ArrowUp, vec2(0.0, 1.0)),
    (Key::A, Key::ArrowLeft, vec2(-1.0, 0.0)),
    (Key::S, Key::ArrowDown, vec2(0.0, -1.0)),
    (Key::D, Key::ArrowRight, vec2(1.0, 0.0)),
];

#[derive(Default)]
pub struct Controls {
    fighter: Option<CreatureId>,
    walk: Vec2,
    blocking: bool,
    /// The spot under the pointer, in feet.
    aim: Option<Pos2>,
    /// What was asked for, and when the session first heard of it.
    command: Option<(Command, Option<Ticks>)>,
    /// Why the last command came to nothing, and when.
    refusal: Option<(String, Ticks)>,
    sheet: Option<Sheet>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Command {
    Slot(usize),
    Dodge,
}

fn slots(sheet: &Sheet) -> impl Iterator<Item = &ActionLine> {
    let all = sheet.actions.iter().filter(|action| action.def.is_playable() && !action.def.has_tag(DODGE));
    // The left button uses the first, so that is an attack.
    all.clone().filter(|action| action.is_harmful).chain(all.filter(|action| !action.is_harmful)).take(SLOT_KEYS.len())
}

impl Controls {
    pub fn fighter(&self) -> Option<CreatureId> {
        self.fighter
    }

    pub fn take_over(&mut self, id: CreatureId, playback: &mut Playback) {
        *self = Self { fighter: Some(id), ..Self::default() };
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
            let held = STEPS.iter().filter(|(letter, arrow, _)| input.key_down(*letter) || input.key_down(*arrow));
            self.walk = held.fold(Vec2::ZERO, |sum, (_, _, step)| sum + *step);
            self.blocking = input.modifiers.shift || input.pointer.secondary_down();
            // With Shift held, a digit's key gives a symbol.
            let pressed = |wanted: Key| {
                input.events.iter().any(|event| {
                    matches!(event, Event::Key { key, physical_key, pressed: true, .. } if *key == wanted || *physical_key == Some(wanted))
                })
            };
            let slot = SLOT_KEYS.into_iter().position(pressed).map(Command::Slot);
            self.command = slot.or(pressed(Key::Space).then_some(Command::Dodge)).map(|command| (command, None)).or(self.command);
            playback.playing ^= pressed(Key::P);
            if pressed(Key::Escape) {
                self.fighter = None;
            }
            input.events.retain(|event| !matches!(event, Event::Key { .. } | Event::Text(_)));
        });
        ctx.memory_mut(|memory| memory.move_focus(bevy_egui::egui::FocusDirection::None));
        true
    }

    pub fn aim(&mut self, board: &Response, display: &BoardDisplay) {
        self.aim =
            board.hover_pos().or(board.interact_pointer_pos()).map(|at| display.camera.on_board(at)).or(self.aim);
        if board.is_pointer_button_down_on()
            && board.ctx.input(|input| input.pointer.button_down(PointerButton::Primary))
            || board.clicked()
        {
            self.command = self.command.or(Some((Command::Slot(0), None)));
        }
    }

    /// Before the ticks of a frame of play.
    pub fn steer(&mut self, fight: &mut Fight) {
        if fight.steered.map(|(id, _)| id) != self.fighter {
            fight.release();
        }
        // A rewind, or an autosave made in play, brings back whoever was steered then.
        let strays = fight.board.tokens.iter().filter(|token| token.steered && Some(token.id) != self.fighter);
        for id in strays.map(|token| token.id).collect::<Vec<_>>() {
            fight.session.execute(Request::Steer(id, None)).ok();
        }
        let Some(token) = self.fighter.and_then(|id| fight.board.token(id)) else { return };
        let direction =
            |way: Vec2| (way != Vec2::ZERO).then(|| Degrees::from_f64(f64::from(way.angle().to_degrees().round())));
        let heading = direction(self.walk);
        let aimed = self.aim.and_then(|aim| direction(aim - feet(token.position)));
        // A dodge goes the way that the fighter faces.
        let is_dodging = matches!(self.command, Some((Command::Dodge, _)));
        let steered =
            (token.id, Pilot { heading, facing: heading.filter(|_| is_dodging).or(aimed), blocking: self.blocking });
        if fight.steered != Some(steered) && fight.execute_quietly(Request::Steer(steered.0, Some(steered.1))) {
            fight.steered = Some(steered);
        }
    }

    /// After them.
    pub fn act(&mut self, fight: &mut Fight) {
        let now = fight.table.time;
        let (Some((command, since)), Some(sheet)) = (&mut self.command, &self.sheet) else { return };
        let (command, is_stale) = (*command, now > *since.get_or_insert(now) + PATIENCE);
        if !sheet.is_free && !is_stale {
            return;
        }
        self.command = None;
        let order = match command {
            Command::Slot(index) => slots(sheet).nth(index).map(|action| self.order(action, &fight.board, sheet.id)),
            Command::Dodge => dodge(fight, sheet),
        };
        if let Some(order) = order.filter(|_| sheet.is_free) {
            self.refusal = fight.session.execute(Request::Use(order)).err().map(|refusal| (refusal.to_string(), now));
        }
    }

    /// Whom an action would go to: of those that it is meant for, the nearest to the pointer.
    fn target(&self, board: &Board, user: CreatureId, is_harmful: bool) -> Option<CreatureId> {
        let user = board.token(user)?;
        let from = self.aim.unwrap_or(feet(user.position));
        let fitting =
            board.tokens.iter().filter(|token| token.life != Life::Dead && (token.side != user.side) == is_harmful);
        fitting.min_by_key(|token| feet(token.position).distance_sq(from).to_bits()).map(|token| token.id)
    }

    fn order(&self, action: &ActionLine, board: &Board, user: CreatureId) -> Use {
        let at = self
            .aim
            .filter(|_| action.def.area.is_some() && action.is_aimed())
            .map(|aim| crate::gui::board::camera::snap(aim, 0.1));
        let target = self.target(board, user, action.is_harmful).filter(|_| action.is_aimed() && at.is_none());
        Use { user, action: action.def.id, targets: target.into_iter().collect(), at, ..Use::default() }
    }

    /// Follows the fight: the fighter's sheet, and its end.
    pub fn refresh(&mut self, fight: &Fight) {
        let is_up =
            |id: &CreatureId| fight.table.realtime && fight.table.row(*id).is_some_and(|row| row.life != Life::Dead);
        self.fighter = self.fighter.filter(is_up);
        let who = self.fighter.and_then(|id| fight.session.entity(id));
        self.sheet = who.map(|who| Sheet::of(fight.session.world(), fight.session.arena(), who));
    }

    /// The action bar, from the bottom up, and a mark on the foe that is aimed at.
    pub fn show(&mut self, ui: &mut Ui, canvas: &mut Canvas, display: &BoardDisplay, fight: &Fight) {
        let Some(sheet) = self.sheet.as_ref().filter(|_| self.fighter.is_some()) else { return };
        if let Some(foe) = self.target(&fight.board, sheet.id, true).and_then(|id| fight.board.token(id)) {
            let (centre, radius) = display.place_of(foe);
            for quarter in [vec2(1.0, 1.0), vec2(-1.0, 1.0), vec2(1.0, -1.0), vec2(-1.0, -1.0)] {
                canvas.arc(centre, radius + 12.0, 2.5, quarter.normalized(), 0.45, DAMAGE);
            }
        }
        let hint = "WASD move · Shift block · P pause · Esc hand back";
        ui.label(theme::muted(hint).size(12.0).background_color(GROUND));

        let dodge = sheet.actions.iter().find(|action| action.def.has_tag(DODGE));
        let numbered = slots(sheet).enumerate().map(|(index, action)| (Command::Slot(index), Some(action)));
        let all: Vec<_> = numbered.chain([(Command::Dodge, dodge)]).collect();
        let step = (ui.available_width() / all.len() as f32).min(104.0);
        let (_, bar) = ui.allocate_space(vec2(step * all.len() as f32, 44.0));
        for (index, (command, action)) in all.into_iter().enumerate() {
            let rect =
                Rect::from_min_size(pos2(bar.left() + step * index as f32, bar.top()), vec2(step - 5.0, bar.height()));
            if slot(ui, rect, command, action, sheet.is_free).clicked() {
                self.command = Some((command, None));
            }
        }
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

fn slot(ui: &Ui, rect: Rect, command: Command, action: Option<&ActionLine>, is_free: bool) -> Response {
    let (key, name) = match command {
        Command::Slot(index) => ((index + 1).to_string(), action.map(|action| action.def.title()).unwrap_or_default()),
        Command::Dodge => ("Space".into(), "Dodge".into()),
    };
    let cooldown = action.map_or(Ticks::ZERO, |action| action.cooldown);
    let is_ready = is_free && cooldown.is_zero() && action.is_none_or(|action| action.is_affordable);
    let edge = Stroke::new(1.0, if is_ready { TURN } else { theme::RAISED });
    let painter = ui.painter();
    painter.rect(rect, theme::RADIUS, CARD, edge, StrokeKind::Inside);
    if let Some(action) = action.filter(|_| !cooldown.is_zero()) {
        let left = (cooldown.0 as f32 / action.def.cooldown.0.max(1) as f32).min(1.0);
        painter.rect_filled(rect.with_max_x(rect.left() + rect.width() * left), theme::RADIUS, theme::RAISED);
        let seconds = format!("{:.1} s", cooldown.as_secs_f64());
        painter.text(rect.right_top() + vec2(-7.0, 5.0), Align2::RIGHT_TOP, seconds, theme::plain(11.0), TEXT);
    }
    painter.text(
        rect.left_top() + vec2(7.0, 5.0),
        Align2::LEFT_TOP,
        key,
        theme::bold(11.0),
        if is_ready { TURN } else { MUTED },
    );
    let format = TextFormat::simple(theme::plain(13.0), if is_ready { TEXT } else { MUTED });
    painter.galley(rect.left_top() + vec2(7.0, 22.0), widgets::cut_to(ui, &name, format, rect.width() - 12.0), TEXT);
    let response = ui.interact(rect, ui.id().with(&name), Sense::CLICK);
    match action {
        Some(action) => response.on_hover_text(&action.detail),
        None => response,
    }
}
