//! The players' view as the page reads it. It is made from a [`PlayersView`] and nothing else.

use serde_json::{Value, json};

use super::ground::{MapImage, ground, spot};
use crate::{
    rules::creature::Life,
    view::{Line, PlayersView, Seen, Vitality},
};

/// A phone is sent no more rows or tokens than this.
const MOST_SHOWN: usize = 300;

pub fn scene(view: &PlayersView, image: Option<&MapImage>) -> Value {
    let first = view.turn.unwrap_or(0).saturating_sub(MOST_SHOWN / 2).min(view.rows.len().saturating_sub(MOST_SHOWN));
    let rows = view.rows.iter().enumerate().skip(first).take(MOST_SHOWN).map(|(place, row)| {
        json!({
            "initiative": row.initiative,
            "surprised": row.surprised,
            "turn": view.turn == Some(place),
            "next": view.next == Some(place),
            "seen": row.seen.as_ref().map(seen),
        })
    });
    let tokens = view.tokens.iter().take(MOST_SHOWN).map(|token| {
        let shift = if view.scenery.has_grid { 2.5 * (token.size.squares() as f64 - 1.0) } else { 0.0 };
        json!({
            "seen": seen(&token.seen),
            "at": spot(token.spot.shifted(shift, shift)),
            "squares": token.size.squares(),
            "thing": token.is_thing,
            "turn": token.has_turn,
        })
    });
    let name = |place: Option<usize>| Some(view.rows.get(place?)?.name());

    json!({
        "round": view.round,
        "turn": name(view.turn),
        "next": name(view.next),
        "rows": rows.collect::<Value>(),
        "offers": view.offers,
        "log": view.log.iter().map(line).collect::<Value>(),
        "map": {
            "is_used": view.scenery.has_map,
            "tokens": tokens.collect::<Value>(),
            "rooms": view.rooms.iter().map(|(from, to)| json!([spot(*from), spot(*to)])).collect::<Value>(),
            "ground": ground(&view.scenery, image),
        },
    })
}

fn seen(seen: &Seen) -> Value {
    let (health, share) = match (seen.life, seen.health) {
        (Life::Dead, _) => ("Dead".into(), Some(0.0)),
        (_, Vitality::Numbers { now, max }) => (format!("{now} / {max}"), Some(now as f32 / max.max(1) as f32)),
        (Life::Stable | Life::Unconscious, _) => ("Down".into(), Some(0.0)),
        (_, Vitality::Word(vigour)) => (vigour.word().into(), Some(vigour.share())),
        (_, Vitality::Unknown) => (String::new(), None),
    };
    json!({
        "name": seen.name,
        "side": seen.side,
        "dead": seen.life == Life::Dead,
        "health": health,
        "share": share,
        "conditions": seen.conditions,
    })
}

fn line(line: &Line) -> Value {
    line.0.iter().map(|span| json!([format!("{:?}", span.tone).to_lowercase(), span.text])).collect()
}
