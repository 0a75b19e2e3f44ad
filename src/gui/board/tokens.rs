//! A creature on the board: its body, its rings, and the words around it.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use bevy_egui::egui::{Align2, Color32, Pos2, Rect, TextFormat, Ui, Vec2, vec2};

use super::{camera::heading, canvas::Canvas};
use crate::{
    data::schema::Kind,
    gui::{
        theme::{self, CARD, EFFECT, GROUND, HEALTH, MUTED, STAMINA, TEMP_HP, TEXT, TURN},
        widgets,
    },
    rules::creature::Life,
    units::Feet,
    view::Token,
};

/// A token with a smaller radius than this is a dot that fades with its health.
const RINGED: f32 = 5.0;
/// One with a smaller radius than this has only its health ring.
const DETAILED: f32 = 8.0;
/// With more tokens than this in view, only those that stand out have a name.
const MOST_NAMES: usize = 80;

pub(super) fn radius_in_feet(token: &Token) -> f32 {
    token.size.squares() as f32 * 2.5 - 0.2
}

/// A token as it stands on the screen in this frame.
pub struct Placed<'a> {
    pub token: &'a Token,
    pub centre: Pos2,
    pub radius: f32,
    /// In radians.
    pub facing: f32,
    pub has_turn: bool,
    pub selected: bool,
    pub hovered: bool,
    pub dissolved: Option<f32>,
}

impl Placed<'_> {
    pub fn stands_out(&self) -> bool {
        self.has_turn || self.selected || self.hovered
    }

    fn strength(&self) -> f32 {
        match self.token.life {
            Life::Dead => 0.28,
            Life::Unconscious | Life::Stable => 0.55,
            _ if self.token.concealed => 0.55,
            _ => 1.0,
        }
    }

    pub fn dimmed(&self, colour: Color32) -> Color32 {
        match self.strength() {
            1.0 => colour,
            strength => theme::mix(GROUND, colour, strength),
        }
    }

    /// The bars under the token, from the top down.
    fn bars(&self, realtime: bool) -> impl Iterator<Item = (f32, Color32)> {
        let is_shown = self.token.life == Life::Alive && self.radius >= DETAILED;
        let stamina = self.token.stamina.filter(|_| realtime).map(|share| (share, STAMINA));
        let mana = self.token.mana.filter(|_| realtime).map(|share| (share, theme::MANA));
        [stamina, mana, self.token.stance.poise.map(|share| (share, MUTED))]
            .into_iter()
            .flatten()
            .filter(move |_| is_shown)
    }

    fn cast_bar(&self) -> Rect {
        Rect::from_center_size(self.centre - vec2(0.0, self.radius * 1.3 + 7.0), vec2(self.radius * 2.0, 5.0))
    }
}

pub fn paint(canvas: &mut Canvas, placed: &Placed, realtime: bool) {
    let &Placed { token, centre, radius, .. } = placed;
    let colour = theme::side_colour(token.side);
    if placed.has_turn {
        canvas.disc(centre, radius + 6.0, theme::mix(GROUND, TURN, 0.14));
        canvas.ring(centre, radius + 6.0, 2.0, TURN);
    }
    if placed.selected || placed.hovered {
        let reach = if placed.has_turn { 9.5 } else { 5.0 };
        canvas.ring(centre, radius + reach, 1.5, if placed.selected { TEXT } else { theme::RAISED });
    }
    if let Some(share) = placed.dissolved {
        canvas.ring(centre, radius * 0.72, 1.0, theme::mix(GROUND, colour, 0.25));
        canvas.dissolved = share;
        canvas.disc(centre, radius * 0.72, colour);
        canvas.dissolved = 0.0;
        return;
    }

    if radius < RINGED {
        canvas.disc(centre, radius, theme::mix(GROUND, colour, placed.strength().min(0.5 + token.health / 2.0)));
        return;
    }

    let (is_detailed, is_up) = (radius >= DETAILED, token.life == Life::Alive);
    let ahead = heading(placed.facing);
    let width = (radius * 0.15).clamp(1.2, 5.0);
    if is_detailed && (token.kind != Kind::Thing || token.health > 0.0) {
        canvas.disc(centre, radius, placed.dimmed(CARD));
        canvas.disc(centre, radius - width, GROUND);
    }
    // Health runs clockwise from the top.
    let mut sweep = |from: f32, share: f32, colour| {
        if share > 0.0 {
            let middle = Vec2::angled((from + share / 2.0) * TAU - FRAC_PI_2);
            canvas.arc(centre, radius, width, middle, share * TAU, placed.dimmed(colour));
        }
    };
    sweep(0.0, token.health, HEALTH);
    sweep(token.health, token.temp_hp, TEMP_HP);

    let body = radius * 0.74;
    if token.kind == Kind::Thing {
        canvas.rect(Rect::from_center_size(centre, Vec2::splat(body * 1.6)), 3.0, placed.dimmed(colour));
        if token.locked && is_up {
            // The shackle of a padlock.
            canvas.arc(centre - vec2(0.0, body * 0.75), body * 0.6, body * 0.2, -Vec2::Y, TAU / 2.0, TURN);
        }
    } else {
        if is_detailed && is_up && (realtime || token.shield.is_some()) {
            let corner = heading(placed.facing + FRAC_PI_4);
            canvas.turned_rect(
                centre + ahead * body * 0.86,
                Vec2::splat(body * 0.8),
                corner,
                1.0,
                placed.dimmed(colour),
            );
        }
        canvas.disc(centre, body, placed.dimmed(colour));
    }
    if !is_detailed || !is_up {
        return;
    }

    if let Some(shield) = token.shield {
        let (width, colour) = if shield.raised { (5.5, TEMP_HP) } else { (2.5, theme::mix(GROUND, TEMP_HP, 0.6)) };
        canvas.arc(centre, radius + 1.0 + width, width, ahead, shield.angle.to_f64().to_radians() as f32, colour);
    }
    if token.invulnerable {
        canvas.disc(centre, radius + 3.0, TEXT.gamma_multiply(0.25));
        canvas.ring(centre, radius + 3.0, 2.0, TEXT);
    }
    for index in 0..token.effects.min(5) {
        let pip = centre + Vec2::angled(-2.6 + index as f32 * 0.42) * radius;
        canvas.disc(pip, radius * 0.2, GROUND);
        canvas.disc(pip, radius * 0.14, EFFECT);
    }
    let mut gauge = |rect: Rect, share: f32, colour| {
        canvas.rect(rect, 2.0, theme::BUTTON);
        canvas.rect(rect.with_max_x(rect.left() + rect.width() * share), 2.0, colour);
    };
    for (index, (share, colour)) in placed.bars(realtime).enumerate() {
        let at = centre + vec2(0.0, radius + 11.0 + index as f32 * 5.0);
        gauge(Rect::from_center_size(at, vec2(radius * 1.7, 3.5)), share, colour);
    }
    if let Some((_, progress)) = &token.casting {
        gauge(placed.cast_bar(), *progress, TURN);
    }
}

/// `Goblin Chief` as `GC`, and `Wolf #12` as `W12`.
fn initials(name: &str) -> String {
    match name.rsplit_once(" #") {
        Some((stem, number)) => stem.chars().take(1).chain(number.chars()).collect(),
        None if name.contains(' ') => name.split_whitespace().filter_map(|word| word.chars().next()).take(2).collect(),
        None => name.chars().take(2).collect(),
    }
}

/// `Warden` beside `Warlord` as `Wd`: where two would read alike, the first letter that tells them apart.
fn distinct_initials(name: &str, others: &[String]) -> String {
    let own = initials(name);
    let twins = others.iter().filter(|other| *other != name && initials(other) == own);
    let shared = twins.map(|twin| twin.chars().zip(name.chars()).take_while(|(one, other)| one == other).count()).max();
    let Some(telling) = shared.and_then(|shared| name.chars().nth(shared)).filter(|letter| letter.is_alphanumeric())
    else {
        return own;
    };
    let number = name.rsplit_once(" #").map_or("", |(_, number)| number);
    name.chars().take(1).chain([telling]).chain(number.chars()).collect()
}

/// Letters on the tokens, and each name wherever it covers nothing else.
pub fn label(ui: &Ui, all: &[Placed], realtime: bool) {
    let painter = ui.painter();
    let is_crowded = all.len() > MOST_NAMES;
    let selected = all.iter().filter(|placed| placed.selected).count();
    let mut taken = Vec::new();
    let names: Vec<_> = all.iter().filter(|_| !is_crowded).map(|placed| placed.token.name.to_string()).collect();
    if !is_crowded {
        for placed in all.iter().filter(|placed| placed.dissolved.is_none()) {
            let body = Rect::from_center_size(placed.centre, Vec2::splat(placed.radius * 1.8));
            let bars = placed.bars(realtime).count() as f32;
            taken.push(body.with_max_y(body.bottom() + if bars > 0.0 { 6.0 + 5.0 * bars } else { 0.0 }));
        }
    }
    // The last is on top, so it has the first pick.
    for (index, placed) in all.iter().enumerate().rev().filter(|(_, placed)| placed.dissolved.is_none()) {
        let &Placed { token, centre, radius, .. } = placed;
        let is_covered = || all[index + 1..].iter().any(|other| other.centre.distance(centre) < other.radius * 1.1);
        if token.z != Feet::ZERO && radius >= DETAILED {
            let words = painter.layout_no_wrap(format!("{:+.0} ft", token.z.to_f64()), theme::bold(11.0), TEMP_HP);
            let place = Align2::LEFT_BOTTOM.anchor_size(centre + vec2(radius, -radius) * 0.6, words.size());
            painter.rect_filled(place.expand(1.5), 4, GROUND);
            painter.galley(place.min, words, TEMP_HP);
        }
        if token.picture.is_none() && radius >= 11.0 && all.len() <= 4 * MOST_NAMES && !is_covered() {
            let letters = distinct_initials(&token.name.to_string(), &names);
            let size = (radius * if letters.chars().count() > 2 { 0.46 } else { 0.58 }).round().min(40.0);
            painter.text(centre, Align2::CENTER_CENTER, letters, theme::bold(size), GROUND);
        }
        if (is_crowded || radius < DETAILED) && (!placed.stands_out() || taken.len() > MOST_NAMES) {
            continue;
        }
        if let Some((action, _)) = token.casting.as_ref().filter(|_| radius >= DETAILED) {
            let at = placed.cast_bar().center_top() - vec2(0.0, 1.0);
            let words = painter.layout_no_wrap(action.title(), theme::plain(11.0), TURN);
            let place = Align2::CENTER_BOTTOM.anchor_size(at, words.size());
            let is_free = !taken.iter().any(|other| other.intersects(place));
            if placed.stands_out() && !is_free {
                painter.rect_filled(place.expand(1.0), 3, GROUND);
            }
            if placed.stands_out() || is_free {
                painter.galley(place.min, words, TURN);
                taken.push(place);
            }
            taken.push(placed.cast_bar());
        }
        let colour = if placed.strength() < 1.0 { theme::mix(GROUND, MUTED, 0.75) } else { TEXT };
        let format = TextFormat::simple(
            theme::plain((radius / token.size.squares() as f32 * 0.42).round().clamp(12.0, 22.0)),
            colour,
        );
        let name = widgets::name_cut_to(ui, &token.name.to_string(), format, 130.0_f32.max(radius * 4.0));
        let reach = name.size() / 2.0 + Vec2::splat(radius + 8.0);
        let below = reach.y + placed.bars(realtime).count() as f32 * 6.0;
        let places = [vec2(0.0, below), vec2(0.0, -reach.y), vec2(reach.x, 0.0), vec2(-reach.x, 0.0)]
            .map(|offset| Rect::from_center_size(centre + offset, name.size()));
        let is_free =
            |place: &Rect| ui.max_rect().contains_rect(*place) && !taken.iter().any(|other| other.intersects(*place));
        let free = places.into_iter().find(is_free);
        let is_needed = placed.has_turn || placed.hovered || (placed.selected && selected == 1);
        if let Some(place) = free.or(is_needed.then_some(places[0])) {
            painter.rect_filled(
                place.expand2(vec2(3.0, 1.0)),
                4,
                GROUND.gamma_multiply(if free.is_none() { 1.0 } else { 0.7 }),
            );
            painter.galley(place.min, name, colour);
            taken.push(place.expand(2.0));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn initials_tell_duplicates_apart() {
        assert_eq!(["Goblin Chief", "Dire Wolf #12", "Élodie"].map(super::initials), ["GC", "D12", "Él"]);
    }

    #[test]
    fn tokens_that_would_read_alike_are_told_apart() {
        let names = ["Warden", "Warlord", "Wolf #1", "Wight #1", "Ogre"].map(String::from);
        assert_eq!(
            names.each_ref().map(|name| super::distinct_initials(name, &names)),
            ["Wd", "Wl", "Wo1", "Wi1", "Og"]
        );
    }
}
