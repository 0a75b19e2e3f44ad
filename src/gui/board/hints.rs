//! What the board says before a move or an attack is made.

use bevy_egui::egui::{Align2, Color32, Pos2, Rect, Ui, Vec2, text::LayoutJob, vec2};

use super::{
    camera::{Camera, feet},
    canvas::Canvas,
    display::BoardDisplay,
};
use crate::{
    gui::{
        fight::Fight,
        theme::{self, DAMAGE, HEALTH, MUTED, TEXT},
    },
    units::{CreatureId, Point},
    view::{AimPreview, WalkPreview},
};

/// Each is kept with what it was worked out for, the fight's revision among that.
#[derive(Default)]
pub struct Hints {
    walk: Option<((u64, CreatureId, Point), WalkPreview)>,
    aim: Option<((u64, CreatureId, CreatureId), AimPreview)>,
}

fn kept<Key: PartialEq, T>(slot: &mut Option<(Key, T)>, key: Key, work: impl FnOnce() -> T) -> &T {
    slot.take_if(|(own, _)| *own != key);
    &slot.get_or_insert_with(|| (key, work())).1
}

/// Lines on a dark card above a spot, inside the board.
pub fn note(ui: &Ui, above: Pos2, lines: &[(&str, Color32)]) {
    let mut job = LayoutJob::default();
    for (index, (text, colour)) in lines.iter().enumerate() {
        let font = if index == 0 { theme::bold(14.0) } else { theme::plain(13.0) };
        job.append(
            &format!("{}{text}", if index == 0 { "" } else { "\n" }),
            0.0,
            bevy_egui::egui::TextFormat::simple(font, *colour),
        );
    }
    let (words, room) = (ui.painter().layout_job(job), ui.max_rect().shrink(10.0));
    let wanted = Align2::CENTER_BOTTOM.anchor_size(above - vec2(0.0, 12.0), words.size());
    let corner = wanted.min.min(room.max - words.size()).max(room.min);
    ui.painter().rect_filled(Rect::from_min_size(corner, words.size()).expand2(vec2(8.0, 5.0)), 6, theme::CARD);
    ui.painter().galley(corner, words, TEXT);
}

impl Hints {
    pub fn paint_walk(
        &mut self,
        ui: &Ui,
        canvas: &mut Canvas,
        camera: &Camera,
        fight: &Fight,
        who: CreatureId,
        to: Point,
    ) {
        let Some(token) = fight.board.token(who) else { return };
        let key = (fight.session.revision(), who, to);
        let walk = kept(&mut self.walk, key, || fight.session.ask(|rules| WalkPreview::of(rules, who, to)));
        let shift = feet(fight.board.middle_of(token)) - feet(token.position);
        let on_screen = |spot: Point| camera.on_screen(feet(spot) + shift);
        let mut from = token.position;
        for &(to, is_paid) in &walk.steps {
            let colour = if is_paid { HEALTH } else { DAMAGE };
            canvas.line(on_screen(from), on_screen(to), if is_paid { 3.0 } else { 1.5 }, colour);
            canvas.disc(on_screen(to), 4.0, colour);
            from = to;
        }
        for foe in walk.provokers.iter().filter_map(|id| fight.board.token(*id)) {
            let radius = (foe.size.squares() as f32 * 2.5 + 1.0) * camera.scale;
            canvas.ring(camera.on_screen(feet(fight.board.middle_of(foe))), radius, 3.0, DAMAGE);
        }
        let square =
            Rect::from_center_size(on_screen(to), Vec2::splat(token.size.squares() as f32 * 5.0 * camera.scale));
        canvas.rect(square, 4.0, TEXT.gamma_multiply(0.06));
        let warning = walk.warning.iter().map(|warning| (&**warning, DAMAGE));
        note(ui, square.center_top(), &[(&*walk.cost, TEXT)].into_iter().chain(warning).collect::<Vec<_>>());
    }

    pub fn paint_aim(
        &mut self,
        ui: &Ui,
        canvas: &mut Canvas,
        display: &BoardDisplay,
        fight: &Fight,
        actor: CreatureId,
        target: CreatureId,
    ) {
        let Some((from, to)) = fight.board.token(actor).zip(fight.board.token(target)) else { return };
        let key = (fight.session.revision(), actor, target);
        let aim = kept(&mut self.aim, key, || fight.session.ask(|rules| AimPreview::of(rules, actor, target)));
        let (from, (to, radius)) = (display.place_of(from).0, display.place_of(to));
        canvas.line(from, to, 1.5, TEXT.gamma_multiply(0.25));
        let attacks = aim.attacks.iter().map(|(line, is_possible)| (&**line, if *is_possible { TEXT } else { MUTED }));
        note(ui, to - vec2(0.0, radius), &[(&*aim.headline, TEXT)].into_iter().chain(attacks).collect::<Vec<_>>());
    }
}
