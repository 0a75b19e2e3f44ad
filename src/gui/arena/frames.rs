//! Frame data: the last exchange of two fighters as a strip of ticks, and who may act first after it.

use bevy_egui::egui::{Align2, Color32, Rect, Sense, Ui, WidgetType, pos2, vec2};

use crate::{
    gui::{fight::Fight, theme, widgets},
    units::{CreatureId, Ticks},
    view::Beat,
};

/// How much of the time before and after the blow is shown.
const BEFORE: Ticks = Ticks(75);
const AFTER: Ticks = Ticks(75);
/// In a larger fight there is no one exchange to follow.
const MOST_FIGHTERS: usize = 16;
const KINDS: [(&str, Color32); 4] =
    [("wind-up", theme::HEALTH), ("live", theme::DAMAGE), ("recovery", theme::PARTY), ("stunned", theme::TURN)];

#[derive(Default)]
pub struct FrameStrip {
    spans: Vec<Span>,
    last: Option<Exchange>,
    has_room: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Span {
    who: CreatureId,
    /// An index into [`KINDS`].
    kind: usize,
    from: Ticks,
    to: Ticks,
}

struct Exchange {
    /// Who struck, and who was struck.
    pair: [CreatureId; 2],
    at: Ticks,
    /// By how many ticks the first is free sooner.
    advantage: i64,
}

impl FrameStrip {
    /// It keeps its room while the pointer is down, or the timeline beside it would change under a drag.
    pub fn wants_room(&mut self, is_dragging: bool) -> bool {
        self.has_room = if is_dragging { self.has_room } else { self.last.is_some() };
        self.has_room
    }

    pub fn follow(&mut self, fight: &Fight, beats: &[Beat]) {
        let (now, tokens) = (fight.table.time, &fight.board.tokens);
        self.last.take_if(|last| last.at > now || !fight.table.realtime);
        if !fight.table.realtime || tokens.len() > MOST_FIGHTERS {
            return;
        }
        // Whoever is left helpless in mid-blow was answered by the one that it is nearest to.
        let answered = |beat: &Beat| {
            let own = fight.board.token(beat.target).filter(|own| beat.effect.is_some() && own.stance.is_helpless)?;
            let foes = tokens.iter().filter(|other| other.side != own.side && other.stance.deed.is_some());
            Some(foes.min_by_key(|other| other.position.distance_squared(own.position))?.id)
        };
        let struck = beats
            .iter()
            .rev()
            .find_map(|beat| Some([beat.source.filter(|_| beat.is_felt()).or_else(|| answered(beat))?, beat.target]));
        if let Some(pair) = struck {
            let [first, second] =
                pair.map(|id| fight.board.token(id).map_or(0, |token| token.stance.free_at.0.cast_signed()));
            self.last = Some(Exchange { pair, at: now, advantage: second - first });
        }
        // What has not happened yet is drawn as planned, and planned again in each frame.
        let shown = self.last.as_ref().map(|last| last.at - BEFORE..last.at + AFTER);
        self.spans.iter_mut().for_each(|span| span.to = span.to.min(now));
        self.spans.retain(|span| {
            span.from < span.to
                && (span.to + BEFORE > now
                    || shown.as_ref().is_some_and(|shown| span.to > shown.start && span.from < shown.end))
        });
        for token in tokens {
            let (stance, who) = (&token.stance, token.id);
            let deed = stance.deed.as_ref().map(|deed| {
                [
                    deed.began,
                    deed.launch,
                    deed.launch + deed.action.active,
                    deed.launch + deed.action.busy_after_launch(),
                ]
            });
            let planned = deed
                .iter()
                .flat_map(|edges| (0..3).map(|kind| Span { who, kind, from: edges[kind], to: edges[kind + 1] }));
            let was_struck = self.last.as_ref().is_some_and(|last| {
                last.pair[1] == who
                    && self.spans.iter().all(|span| span.who != who || span.kind == 3 || span.to <= last.at)
            });
            let rest = Span {
                who,
                kind: if stance.is_helpless || was_struck { 3 } else { 2 },
                from: deed.filter(|_| !stance.is_helpless).map_or(now, |edges| edges[3]),
                to: stance.free_at,
            };
            for span in planned.chain([rest]).filter(|span| span.from < span.to) {
                match self
                    .spans
                    .iter_mut()
                    .find(|own| (own.who, own.kind) == (who, span.kind) && own.to >= span.from && own.from <= span.from)
                {
                    Some(own) => own.to = span.to,
                    None => self.spans.push(span),
                }
            }
        }
    }

    pub fn show(&self, ui: &mut Ui, fight: &Fight) {
        let Some(Exchange { pair, at, advantage }) = self.last else { return };
        ui.spacing_mut().item_spacing = vec2(8.0, 3.0);
        ui.spacing_mut().interact_size.y = 16.0;
        let heading = format!("{} is {advantage:+} frames", fight.session.name(pair[0]));
        ui.add(
            bevy_egui::egui::Label::new(widgets::caption(&heading).color(if advantage < 0 {
                theme::DAMAGE
            } else {
                theme::HEALTH
            }))
            .truncate(),
        )
        .on_hover_text("How many ticks sooner than the other it can act after the last blow. A second has 60.");
        for who in pair {
            let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 22.0), Sense::hover());
            widgets::name(&response, WidgetType::Image, &format!("Frames of {}", fight.session.name(who)));
            let x = |time: Ticks| {
                rect.left() + rect.width() * ((time.0 + BEFORE.0) as f32 - at.0 as f32) / (BEFORE + AFTER).0 as f32
            };
            let painter = ui.painter().with_clip_rect(rect);
            painter.rect_filled(rect, 3, theme::GROUND);
            for span in self.spans.iter().filter(|span| span.who == who) {
                let bar = Rect::from_x_y_ranges(x(span.from)..=x(span.to), rect.y_range());
                painter.rect_filled(bar.shrink2(vec2(0.5, 0.0)), 2, KINDS[span.kind].1);
                if bar.width() >= 14.0 {
                    painter.text(
                        bar.center(),
                        Align2::CENTER_CENTER,
                        (span.to - span.from).0,
                        theme::bold(11.0),
                        theme::GROUND,
                    );
                }
            }
            painter.vline(x(at), rect.y_range(), (1.5, theme::TEXT));
            let name = widgets::cut_to(
                ui,
                &fight.session.name(who),
                bevy_egui::egui::TextFormat::simple(theme::plain(11.0), theme::TEXT),
                70.0,
            );
            let place = Align2::LEFT_CENTER.anchor_size(pos2(rect.left() + 4.0, rect.center().y), name.size());
            painter.rect_filled(place.expand(2.0), 3, theme::GROUND);
            painter.galley(place.min, name, theme::TEXT);
        }
        ui.horizontal(|ui| {
            KINDS.iter().for_each(|(word, colour)| drop(ui.label(theme::muted(*word).size(11.0).color(*colour))))
        });
    }
}
