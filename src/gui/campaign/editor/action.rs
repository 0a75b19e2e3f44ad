//! The rows for one action of a stat block, and the actions that can be added.

use crate::view::describe_area;
use std::sync::Arc;

use super::row::{Row, Value, parse, parse_list, parse_optional, spell, spell_ids, spell_list};
use crate::{
    data::schema::{
        Ability, ActionDef, Activation, Application, Area, AttackRoll, CreatureDef, Cue, DamageDice, Expr, Outcome,
        SaveDef, Until, ron_dialect,
    },
    gui::picker::Stock,
    rules::creature::flags,
    units::{Feet, Id, Ticks, fold, unknown},
};

/// An action that was just added has an id that starts so, until its name gives it a better one.
const NEW: &str = "new_";
const TAKES: [(&str, Activation); 6] = [
    ("action", Activation::Action),
    ("bonus_action", Activation::Bonus),
    ("reaction", Activation::Reaction),
    ("1_legendary", Activation::Legendary(1)),
    ("2_legendary", Activation::Legendary(2)),
    ("3_legendary", Activation::Legendary(3)),
];
const TAKES_WORDS: [&str; 6] = [TAKES[0].0, TAKES[1].0, TAKES[2].0, TAKES[3].0, TAKES[4].0, TAKES[5].0];

/// What the Add menu offers, each as a file would state it.
pub const TEMPLATES: [(&str, &str); 7] = [
    (
        "Melee attack",
        r#"(tags: ["melee", "weapon"], takes: Action, range: 5, attack: Bonus(4), does: [Damage(["1d6+2 slashing"])])"#,
    ),
    (
        "Ranged attack",
        r#"(tags: ["ranged", "weapon"], takes: Action, range: 60, attack: Bonus(4), does: [Damage(["1d6+2 piercing"])])"#,
    ),
    (
        "Saving throw",
        r#"(takes: Action, area: Cone(15), recharge: 5, does: [Save(ability: dex, dc: 12, damage: ["4d6 fire"], half: true)])"#,
    ),
    ("Multiattack", "(takes: Action)"),
    (
        "Reaction that raises its AC",
        r#"(takes: Reaction, answers: [(on: would_be_hit, when: "melee")], does: [AddToAc("2")])"#,
    ),
    (
        "Reaction that hurts the attacker",
        r#"(takes: Reaction, range: 30, answers: [(on: is_hit, to: "source")], does: [Damage(["2d6 fire"])])"#,
    ),
    (
        "Reaction that lessens damage",
        r#"(takes: Reaction, answers: [(on: would_take_damage)], does: [ReduceDamage("1d10")])"#,
    ),
];

pub fn add(def: &mut CreatureDef, (label, template): (&str, &str)) {
    let mut action: ActionDef = ron_dialect().from_str(template).unwrap_or_default();
    let kind = label.split(" that ").next().unwrap_or_default();
    let mut names = (1..).map(|number| if number == 1 { kind.to_owned() } else { format!("{kind} {number}") });
    action.name = names.find(|name| def.actions.iter().all(|own| own.title() != *name)).unwrap_or_default();
    action.id = Id::new(&format!("{NEW}{}", def.actions.len()));
    if action.does.is_empty() {
        let attack = def.actions.iter().find(|own| own.attack.is_some()).map(|own| own.id).or(def.weapon);
        action.sequence = attack.map(|id| vec![id; 2]).into_iter().collect();
    }
    def.actions.push(Arc::new(action));
}

/// Gives each new action the id that its name suggests, where that is free.
pub fn settle_ids(def: &mut CreatureDef) {
    for index in 0..def.actions.len() {
        let (old, new) = (def.actions[index].id, def.actions[index].name.parse().unwrap_or_default());
        if old.as_str().starts_with(NEW) && new != Id::default() && def.actions.iter().all(|own| own.id != new) {
            for action in def.actions.iter_mut().map(Arc::make_mut) {
                action
                    .sequence
                    .iter_mut()
                    .flatten()
                    .chain([&mut action.id])
                    .filter(|id| **id == old)
                    .for_each(|id| *id = new);
            }
        }
    }
}

fn remove(def: &mut CreatureDef, index: usize) {
    let gone = def.actions.remove(index).id;
    for action in def.actions.iter_mut().map(Arc::make_mut) {
        action.sequence.iter_mut().for_each(|way| way.retain(|id| *id != gone));
        action.sequence.retain(|way| !way.is_empty());
    }
}

/// Makes the rows of the action at this place.
struct Rows(usize, Vec<Row>);

impl Rows {
    fn value(
        &self,
        label: &str,
        text: String,
        write: impl Fn(&mut ActionDef, &str) -> Result<(), String> + Send + Sync + 'static,
    ) -> Value {
        let index = self.0;
        Value::new(label, text, move |def, text| write(Arc::make_mut(&mut def.actions[index]), text))
    }

    /// For the outcome that this way through nested lists leads to.
    fn of_outcome(
        &self,
        way: &[usize],
        label: &str,
        text: String,
        write: fn(&mut Outcome, &str) -> Result<(), String>,
    ) -> Value {
        let way = way.to_vec();
        self.value(label, text, move |action, text| {
            let first = action.does.get_mut(way[0]);
            let found = way[1..].iter().fold(first, |outer, place| outer?.children_mut().nth(*place));
            found.map_or(Ok(()), |outcome| write(outcome, text))
        })
    }

    fn push(&mut self, value: Value) {
        self.1.push(Row::Value(value));
    }

    fn outcome(&mut self, way: &[usize], outcome: &Outcome) {
        if let Outcome::Save(save) = outcome {
            let ability = self.of_outcome(way, "Save", save.ability.to_string(), |own, text| {
                on_save(own, |save| parse(text).map(|ability| save.ability = ability))
            });
            self.push(ability.one_of(Stock::Words(Ability::WORDS)));
            self.push(self.of_outcome(way, "DC", spell(save.dc.as_ref()), |own, text| {
                on_save(own, |save| parse_optional(text).map(|dc| save.dc = dc))
            }));
            let on_success =
                self.of_outcome(way, "On a success", if save.half { "half" } else { "nothing" }.into(), |own, text| {
                    let word = ["nothing", "half"]
                        .iter()
                        .position(|word| *word == fold(text))
                        .ok_or("it is half or nothing")?;
                    on_save(own, |save| {
                        save.half = word == 1;
                        Ok(())
                    })
                });
            self.push(on_success.one_of(Stock::Words(&["half", "nothing"])));
        }
        if matches!(outcome, Outcome::Damage(_) | Outcome::Save(_)) {
            let damage = self.of_outcome(way, "Damage", spell_list(outcome.damage()), |own, text| match own {
                Outcome::Damage(parts) | Outcome::Save(SaveDef { damage: parts, .. }) => {
                    parse_list(text).map(|all| *parts = all)
                }
                _ => Ok(()),
            });
            self.push(damage.hinted("2d6+3 slashing, 1d6 fire"));
        }
        if let Outcome::Heal(amount) | Outcome::AddToAc(amount) | Outcome::ReduceDamage(DamageDice { amount, .. }) =
            outcome
        {
            self.push(self.of_outcome(way, "Amount", amount.to_string(), |own, text| match own {
                Outcome::Heal(amount) | Outcome::AddToAc(amount) | Outcome::ReduceDamage(DamageDice { amount, .. }) => {
                    parse(text).map(|new| *amount = new)
                }
                _ => Ok(()),
            }));
        }
        outcome.children().enumerate().for_each(|(place, child)| self.outcome(&[way, &[place]].concat(), child));
        // It comes after the rows of what is nested in it, since it may move those.
        if let Outcome::Save(save) = outcome {
            let conditions = self.of_outcome(way, "On a failure", spell_ids(&effects(&save.failed)), |own, text| {
                on_save(own, |save| set_effects(&mut save.failed, Some((save.ability, save.dc.clone())), text))
            });
            self.push(conditions.some_of(Stock::Conditions).hinted("conditions"));
        }
    }
}

fn on_save(outcome: &mut Outcome, write: impl FnOnce(&mut SaveDef) -> Result<(), String>) -> Result<(), String> {
    if let Outcome::Save(save) = outcome { write(save) } else { Ok(()) }
}

fn effect_of(outcome: &Outcome) -> Option<Id> {
    if let Outcome::Effect(effect) | Outcome::Apply(Application { effect, .. }) = outcome {
        Some(*effect)
    } else {
        None
    }
}

fn effects(outcomes: &[Outcome]) -> Vec<Id> {
    outcomes.iter().filter_map(effect_of).collect()
}

/// A new condition lasts a minute and is saved against each turn or, with no save, until the target's next turn ends.
fn set_effects(outcomes: &mut Vec<Outcome>, save: Option<(Ability, Option<Expr>)>, text: &str) -> Result<(), String> {
    let (wanted, had): (Vec<Id>, _) = (parse_list(text)?, effects(outcomes));
    outcomes.retain(|outcome| effect_of(outcome).is_none_or(|effect| wanted.contains(&effect)));
    outcomes.extend(wanted.into_iter().filter(|effect| !had.contains(effect)).map(|effect| match save.clone() {
        // Standing up ends it.
        _ if effect == flags::PRONE => Outcome::Effect(effect),
        Some((ability, dc)) => Outcome::Apply(Application {
            effect,
            lasts: Some(Ticks::seconds(60)),
            save_ends: Some(ability),
            dc,
            ..Default::default()
        }),
        None => Outcome::Apply(Application { effect, until: Some(Until::TargetEnds), ..Default::default() }),
    }));
    Ok(())
}

fn parse_area(text: &str) -> Result<Option<Area>, String> {
    let sizes = text.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let sizes: Vec<Feet> = sizes.map(parse).collect::<Result<_, _>>()?;
    let has = |word: &str| text.to_lowercase().contains(word);
    Ok(Some(match sizes[..] {
        [] if text.trim().is_empty() => return Ok(None),
        [length] if has("cone") => Area::Cone(length),
        [side] if has("cube") => Area::Cube(side),
        [radius] if has("radius") || has("sphere") => Area::Sphere(radius),
        [length] if has("line") => Area::Line(length, Feet::SQUARE),
        [length, width] if has("line") => Area::Line(length, width),
        _ => return Err("write it as 15 ft cone, 20 ft radius, 10 ft cube or 30 ft line".into()),
    }))
}

/// `bite, claw, claw or tail, tail`, by the actions' names.
fn sequence(index: usize, def: &CreatureDef) -> Value {
    let name = |id: &Id| def.actions.iter().find(|own| own.id == *id).map_or(id.title(), |own| own.title());
    let ways: Vec<_> = def.actions[index].sequence.iter().map(|way| spell_list(way.iter().map(name))).collect();
    let write = move |def: &mut CreatureDef, text: &str| {
        let find = |typed: Id| {
            def.actions
                .iter()
                .find(|own| own.sequence.is_empty() && own.name.parse() == Ok(typed))
                .map_or(typed, |own| own.id)
        };
        let way = |way: &str| Ok(parse_list(way)?.into_iter().map(find).collect());
        let sequence =
            text.split(" or ").filter(|way| !way.trim().is_empty()).map(way).collect::<Result<_, String>>()?;
        Arc::make_mut(&mut def.actions[index]).sequence = sequence;
        Ok(())
    };
    Value::new("Made of", ways.join(" or "), write).hinted("Bite, Claw, Claw or Tail")
}

pub fn rows(index: usize, def: &CreatureDef) -> Vec<Row> {
    let action = &def.actions[index];
    let mut rows = Rows(index, vec![Row::Heading(action.title(), Some(Box::new(move |def| remove(def, index))))]);
    rows.push(rows.value("Its name", action.title(), |action, text| parse(text).map(|name| action.name = name)));
    if let Some((word, _)) = TAKES.iter().find(|(_, takes)| *takes == action.activation()) {
        let takes = rows.value("Takes", word.replace('_', " "), |action, text| {
            let found = TAKES
                .iter()
                .find(|(word, _)| *word == fold(text))
                .ok_or_else(|| unknown("cost", text, TAKES_WORDS).0)?;
            action.takes = Some(found.1);
            Ok(())
        });
        rows.push(takes.one_of(Stock::Words(&TAKES_WORDS)));
    }
    if !action.sequence.is_empty() || (action.does.is_empty() && action.attack.is_none()) {
        rows.push(sequence(index, def));
        return rows.1;
    }
    if let Some(answer) = action.answers.first() {
        let when = rows.value("When it", answer.on.word().replace('_', " "), |action, text| {
            parse(text).map(|cue| action.answers[0].on = cue)
        });
        rows.push(when.one_of(Stock::Words(Cue::WORDS)));
    }
    rows.push(
        rows.value("Reach or range", spell(action.range), |action, text| {
            parse_optional(text).map(|range| action.range = range)
        })
        .hinted("feet"),
    );
    match action.attack {
        Some(AttackRoll::Bonus(bonus)) => {
            rows.push(rows.value("To hit", format!("{bonus:+}"), |action, text| {
                parse(text).map(|bonus| action.attack = Some(AttackRoll::Bonus(bonus)))
            }));
        }
        Some(_) => {}
        None => rows.push(
            rows.value("Area", spell(action.area.map(describe_area)), |action, text| {
                parse_area(text).map(|area| action.area = area)
            })
            .hinted("15 ft cone"),
        ),
    }
    action.does.iter().enumerate().for_each(|(place, outcome)| rows.outcome(&[place], outcome));
    if action.attack.is_some() {
        let on_hit = rows.value("On a hit", spell_ids(&effects(&action.does)), |action, text| {
            set_effects(&mut action.does, None, text)
        });
        rows.push(on_hit.some_of(Stock::Conditions).hinted("conditions"));
    }
    rows.push(
        rows.value("Recharges on", spell(action.recharge), |action, text| {
            parse_optional(text).map(|face| action.recharge = face)
        })
        .hinted("5, for 5–6"),
    );
    rows.1
}
