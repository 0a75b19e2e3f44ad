//! All that can be done now, in one list that a few letters narrow down.

use bevy_egui::egui::{Button, Context, Id, Key, Modifiers, Ui, WidgetType, vec2};

use super::{choice::Choice, form};
use crate::{
    data::schema::{Activation, Rest},
    gui::{
        fight::Fight,
        shortcuts, theme,
        widgets::{self, named},
    },
    rules::{
        actions,
        arena::Phase,
        creature::Life,
        journal::{Audience, Obstacle},
        values::Order,
    },
    session::{Request, Session},
    units::CreatureId,
    view::{Due, Sheet, words},
};

/// In characters. The form has the whole of it.
const LONGEST_DETAIL: usize = 72;

fn search_id() -> Id {
    Id::new("palette")
}

#[derive(Default)]
pub struct Palette {
    search: String,
    highlighted: usize,
    /// Someone other than whoever has the turn.
    actor: Option<CreatureId>,
    /// The entries, for a revision, an actor and a selected creature.
    entries: Option<((u64, Option<CreatureId>, Option<CreatureId>), Vec<Entry>)>,
}

struct Entry {
    group: String,
    name: String,
    detail: String,
    is_ready: bool,
    does: Result<Choice, Request>,
}

impl Entry {
    fn new(group: &str, name: &str, does: Result<Choice, Request>) -> Self {
        Self { group: group.into(), name: name.into(), detail: String::new(), is_ready: true, does }
    }
}

/// A creature's actions; `out_of_turn`, only its legendary ones.
fn actions_of(session: &mut Session, id: CreatureId, out_of_turn: bool) -> Vec<Entry> {
    let Some(who) = session.entity(id) else { return Vec::new() };
    let sheet = Sheet::with_common_actions(session.world(), session.arena(), who);
    let mut entries = Vec::new();
    for line in &sheet.actions {
        let (rank, group) = match (line.def.activation(), &line.def.spell) {
            (Activation::Legendary(_), _) => (5, format!("{}, legendary", sheet.name)),
            _ if out_of_turn => continue,
            _ if line.def.is_common() => (7, "Anyone's actions".into()),
            (Activation::Lair, _) => (6, "Lair actions".into()),
            (_, Some(_)) => (3, "Spells".into()),
            (Activation::Bonus, _) => (1, "Bonus actions".into()),
            (Activation::Reaction, _) => (4, "Reactions".into()),
            _ => (0, "Actions".into()),
        };
        let obstacle = session.ask(|fight| actions::check_means(fight, who, &line.def, &Order::default()).err());
        let level =
            line.def.spell.as_ref().filter(|spell| spell.level > 0).map(|spell| format!("level {} · ", spell.level));
        let detail = match obstacle {
            Some(Obstacle::Recharging(_)) => "is recharging".into(),
            Some(Obstacle::NoUses) => "no uses left".into(),
            Some(Obstacle::NoSlot(_)) => "no slot left".into(),
            Some(obstacle) => words::obstacle(&sheet.name, &line.def.title(), obstacle),
            None => format!("{}{}", level.unwrap_or_default(), line.detail).trim_end_matches([' ', '·']).into(),
        };
        let cut = detail.char_indices().nth(LONGEST_DETAIL).map(|(end, _)| format!("{}…", detail[..end].trim_end()));
        let detail = cut.unwrap_or(detail);
        let entry = Entry::new(&group, &line.def.title(), Ok(Choice::Action(id, line.def.id)));
        entries.push((rank, Entry { detail, is_ready: obstacle.is_none(), ..entry }));
    }
    entries.sort_by_key(|(rank, _)| *rank);
    entries.into_iter().map(|(_, entry)| entry).collect()
}

fn entries(fight: &mut Fight, actor: Option<CreatureId>, selected: Option<CreatureId>) -> Vec<Entry> {
    let Fight { session, table, .. } = fight;
    let mut all: Vec<_> = actor.into_iter().flat_map(|id| actions_of(session, id, false)).collect();
    for offer in Due::of(session.viewer_for(Audience::Gm)).offers.iter().filter(|offer| Some(offer.who) != actor) {
        all.extend(actions_of(session, offer.who, true));
    }
    let group = "For the selected";
    all.extend(Choice::FOR_THE_SELECTED.map(|(choice, name)| Entry::new(group, name, Ok(choice))));
    if let Some(row) = selected.and_then(|id| table.row(id)).filter(|row| row.life == Life::Unconscious) {
        all.push(Entry::new(group, "Stabilize", Err(Request::Stabilize(row.id))));
    }
    let group = "At the table";
    for id in session.could_resist() {
        all.push(Entry::new(
            group,
            &format!("Legendary resistance: {}", session.name(id)),
            Err(Request::LegendaryResistance(id)),
        ));
    }
    if let Some(side) = table.turn.and_then(|id| table.row(id)?.side).filter(|_| table.phase == Phase::Running) {
        all.push(Entry::new(group, "Autopilot: this turn", Err(Request::AutoTurn)));
        all.push(Entry::new(group, &format!("Autopilot: the {side}"), Err(Request::AutoSide(side))));
    }
    all.push(Entry::new(group, "Short rest", Err(Request::Rest(Rest::Short))));
    all.push(Entry::new(group, "Long rest", Err(Request::Rest(Rest::Long))));
    all
}

impl Palette {
    pub fn reset(&mut self, ctx: &Context) {
        *self = Self::default();
        ctx.memory_mut(|memory| memory.request_focus(search_id()));
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        fight: &mut Fight,
        selected: Option<CreatureId>,
        requests: &mut Vec<Request>,
    ) -> Option<Choice> {
        let usual = fight.table.turn.or(selected);
        let mut actor = self.actor.or(usual);
        form::labelled(ui, "Who acts", |ui| form::creature_menu(ui, &fight.table, "Nobody", &mut actor));
        self.actor = actor.filter(|_| actor != usual);

        let has_focus = ui.memory(|memory| memory.has_focus(search_id()));
        let [down, up, enter] = [Key::ArrowDown, Key::ArrowUp, Key::Enter]
            .map(|key| has_focus && ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        let hint = format!("Find an action ({})", ui.ctx().format_shortcut(&shortcuts::ACT));
        let field =
            ui.add_sized([ui.available_width(), 30.0], widgets::text_box(&mut self.search, &hint).id(search_id()));
        widgets::name(&field, WidgetType::TextEdit, "Find an action");
        if field.changed() {
            self.highlighted = 0;
        }

        let key = (fight.session.revision(), actor, selected);
        let known = self.entries.take().filter(|(known, _)| *known == key);
        let (_, all) = self.entries.insert(known.unwrap_or_else(|| (key, entries(fight, actor, selected))));
        let typed = self.search.trim().to_lowercase();
        let mut found: Vec<_> = all.iter().filter(|entry| entry.name.to_lowercase().contains(&typed)).collect();
        found.sort_by_key(|entry| !entry.name.to_lowercase().starts_with(&typed));
        self.highlighted =
            (self.highlighted + usize::from(down)).saturating_sub(up.into()).min(found.len().saturating_sub(1));

        let mut chosen = found.get(self.highlighted).filter(|_| enter);
        ui.spacing_mut().item_spacing.y = 4.0;
        for (place, entry) in found.iter().enumerate() {
            if place == 0 || found[place - 1].group != entry.group {
                widgets::section(ui, &entry.group);
            }
            let is_next = has_focus && place == self.highlighted;
            let fill = match entry.is_ready {
                _ if is_next => theme::RAISED,
                true => theme::CARD,
                false => theme::LOG_PANEL,
            };
            let button = Button::new(named(&entry.name, &entry.detail)).right_text("").wrap().fill(fill);
            let button = ui.add(button.min_size(vec2(ui.available_width(), 28.0)));
            if is_next && (down || up) {
                button.scroll_to_me(None);
            }
            chosen = chosen.or(button.clicked().then_some(entry));
        }
        if found.is_empty() {
            ui.label(theme::muted("Nothing has that name."));
        }
        let does = chosen?.does.clone();
        (self.search, self.highlighted) = Default::default();
        field.surrender_focus();
        does.map_err(|request| requests.push(request)).ok()
    }
}
