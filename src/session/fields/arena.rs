//! The fields of the fight as a whole: `encounter.` and `rules.`.

use super::{
    Field, Form, Look,
    access::plain,
    form::{Spelt, join_list},
};
use crate::{
    data::schema::Targeting,
    rules::{
        agenda::{Agenda, TimeTask},
        arena::{
            Clock, ClockKind, Encounter, InitiativeRule, MassiveDamage, NpcHealth, PlayerDice, Preset, Questions,
            ReactionRule, ResistAndVulnerable, Rules, StaminaCost, Ties, TurnOrder,
        },
        creature::{CreatureName, Life, Roster, read},
    },
    units::{CreatureId, ParseError},
};

fn name_of(look: &Look, id: CreatureId) -> Option<String> {
    look.of::<Roster>().entity(id).map(|who| read::<CreatureName>(look.world, who).to_string())
}

pub fn encounter() -> Vec<Field> {
    vec![
        plain!("encounter.title", Form::Text, "The encounter's title", Encounter, title),
        plain!(
            "encounter.round",
            Form::Whole(1, 1_000_000_000),
            "The round; 0 until initiative is rolled",
            TurnOrder,
            round
        )
        .setter(|edit, text| {
            let round = Spelt::read(text)?;
            if !edit.look().of::<TurnOrder>().is_running() {
                return Err(ParseError("initiative is not rolled yet".into()));
            }
            edit.change(|order: &mut TurnOrder| (order.round, order.last_seen.0) = (round, round))
        })
        .state(),
        Field::new("encounter.turn", Form::Names, "Who has the turn", |look| {
            look.of::<TurnOrder>().turn.and_then(|id| name_of(look, id)).spell()
        })
        .state(),
        Field::new("encounter.order", Form::Names, "Those who still take turns, in order", |look| {
            let is_living = |id: &CreatureId| {
                look.of::<Roster>().entity(*id).is_some_and(|who| *read::<Life>(look.world, who) != Life::Dead)
            };
            join_list(
                look.of::<TurnOrder>()
                    .seats
                    .iter()
                    .map(|seat| seat.id)
                    .filter(is_living)
                    .filter_map(|id| name_of(look, id)),
            )
        })
        .state(),
        Field::new("encounter.waiting", Form::Names, "Those who are being asked for a reaction or a roll", |look| {
            let mut asked = look.of::<Agenda>().asked();
            for question in &look.of::<Questions>().0 {
                asked.extend((!asked.contains(&question.who)).then_some(question.who));
            }
            join_list(asked.into_iter().filter_map(|id| name_of(look, id)))
        })
        .state(),
        plain!("encounter.clock", Form::Choice(ClockKind::WORDS), "Whether turns or ticks move time on", Clock, kind)
            .setter(|edit, text| {
                match ClockKind::read(text)? {
                    ClockKind::Realtime => edit.perform(TimeTask::SetRealtime(true)),
                    // What is nearly due lands now.
                    ClockKind::Turns => edit.submit(TimeTask::SetRealtime(false)),
                }
            })
            .state(),
        Field::new("encounter.time", Form::Duration, "The time that has passed", |look| {
            look.of::<Clock>().time.spell()
        })
        .state(),
        Field::new("encounter.flags.NAME", Form::Flag, "A room flag that holds everywhere", |look| {
            look.of::<Encounter>().flags.contains(&look.key()).spell()
        })
        .setter(|edit, text| {
            let (flag, on) = (edit.key(), bool::read(text)?);
            edit.change(|encounter: &mut Encounter| {
                _ = if on { encounter.flags.insert(flag) } else { encounter.flags.remove(&flag) }
            })
        })
        .keyed(|look| look.of::<Encounter>().flags.iter().copied().collect()),
    ]
}

pub fn rules() -> Vec<Field> {
    vec![
        plain!("rules.preset", Form::Choice(Preset::WORDS), "Sets the rules that an edition stands for", Rules, preset)
            .setter(|edit, text| {
                let preset = Spelt::read(text)?;
                edit.change(|rules: &mut Rules| rules.adopt(preset))
            }),
        plain!("rules.ties", Form::Choice(Ties::WORDS), "What settles a tie in initiative", Rules, ties),
        plain!(
            "rules.initiative",
            Form::Choice(InitiativeRule::WORDS),
            "Whether initiative is rolled once, or anew for each round",
            Rules,
            initiative
        ),
        plain!(
            "rules.massive_damage",
            Form::Choice(MassiveDamage::WORDS),
            "When one hit kills a player outright",
            Rules,
            massive_damage
        ),
        plain!(
            "rules.resist_and_vulnerable",
            Form::Choice(ResistAndVulnerable::WORDS),
            "With both: only halve, or halve and then double",
            Rules,
            resist_and_vulnerable
        ),
        plain!("rules.friendly_fire", Form::Flag, "Whether hits land on the source's own side", Rules, friendly_fire),
        plain!("rules.damage_scale", Form::RATE, "Multiplies all damage", Rules, damage_scale),
        plain!(
            "rules.stamina_cost",
            Form::Choice(StaminaCost::WORDS),
            "The damage that a block or defense is charged for",
            Rules,
            stamina_cost
        ),
        plain!(
            "rules.general_cooldown",
            Form::Duration,
            "The pause after every launch in real time",
            Rules,
            general_cooldown
        ),
        plain!(
            "rules.input_buffer",
            Form::Duration,
            "An action given this close to when its user is free starts then",
            Rules,
            input_buffer
        ),
        plain!(
            "rules.player_dice",
            Form::Choice(PlayerDice::WORDS),
            "With ask, a player's save waits for 'answer'",
            Rules,
            player_dice
        ),
        plain!(
            "rules.reactions",
            Form::Choice(ReactionRule::WORDS),
            "Whether reactions are spent by hand, offered, or taken by the autopilot",
            Rules,
            reactions
        ),
        plain!("rules.map", Form::Flag, "With false, everyone is in reach", Rules, map),
        plain!(
            "rules.auto_place",
            Form::Flag,
            "A creature given no position gets a free square near its side",
            Rules,
            auto_place
        ),
        plain!(
            "rules.targeting",
            Form::Choice(Targeting::WORDS),
            "Whom the autopilot attacks, unless its tactics say",
            Rules,
            targeting
        ),
        plain!(
            "rules.npc_health",
            Form::Choice(NpcHealth::WORDS),
            "What players learn of a visible NPC's health",
            Rules,
            npc_health
        ),
        plain!(
            "rules.reveal_on_turn",
            Form::Flag,
            "A hidden or unseen creature is revealed on its first turn",
            Rules,
            reveal_on_turn
        ),
    ]
}
