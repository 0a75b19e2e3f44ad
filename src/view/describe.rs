//! An action or a feature in words, built from its numbers.

use super::{
    english::{self, duration},
    words::measure,
};
use crate::{
    data::schema::{
        ActionDef, Activation, Application, Area, AttackRoll, Branch, CheckDef, Counter, DamageDice, Expr, FeatureDef,
        Modifier, Node, Outcome, Rest, Role, SaveDef, SkillName, Trigger, Until, Uses, ZoneDef, ZoneMove,
    },
    units::{Chance, Feet, Id, Ratio, Ticks, known},
};

/// What it does, in a line: `+4 · 1d6+2 slashing`, `60 ft cone · DEX DC 21: 18d6 fire, half on a success`.
pub fn describe_action(action: &ActionDef) -> String {
    if action.is_flavour() {
        return "changes nothing in a fight".into();
    }
    if !action.is_playable() {
        return "not automated".into();
    }
    let roll = action.attack.map(|roll| match roll {
        AttackRoll::Bonus(bonus) => format!("{bonus:+}"),
        AttackRoll::Spell => "spell attack".into(),
        AttackRoll::Strength | AttackRoll::Dexterity | AttackRoll::Finesse => "weapon attack".into(),
    });
    let area = action.area.map(describe_area);
    let strikes = action.strikes.filter(|strikes| *strikes > 1).map(|strikes| format!("{strikes} times"));
    let ways = action.sequence.iter().map(|way| describe_way(way)).collect::<Vec<_>>().join(", or ");
    let parts = [
        roll,
        area,
        strikes,
        Some(ways),
        Some(outcomes(&action.does)),
        Some(rules(&action.modifiers, &action.triggers)),
    ];
    joined(parts, " · ")
}

pub fn describe_area(area: Area) -> String {
    match area {
        Area::Sphere(radius) => format!("{radius} ft radius"),
        Area::Cube(side) => format!("{side} ft cube"),
        Area::Cone(length) => format!("{length} ft cone"),
        Area::Line(length, width) => format!("{length} × {width} ft line"),
    }
}

/// Its steps keep numbers or test them, which read out as bookkeeping. An attack's numbers are wanted all the same.
#[cfg(any(feature = "gui", feature = "web"))]
fn is_intricate(action: &ActionDef) -> bool {
    action.attack.is_none()
        && action.any_outcome(|outcome| match outcome {
            Outcome::Mark(..) | Outcome::Keep(..) | Outcome::Throw(..) | Outcome::Contest(_) => true,
            Outcome::If(branch) => branch.when.is_some() && !action.deals_damage(),
            _ => false,
        })
}

/// As [`describe_action`], but an action that only leaves an effect is told by what that effect does.
#[cfg(any(feature = "gui", feature = "web"))]
pub fn explain_action(action: &ActionDef, defs: crate::data::lookup::Lookup) -> String {
    let left = match &action.does[..] {
        [Outcome::Effect(effect) | Outcome::Apply(Application { effect, .. })] if action.attack.is_none() => {
            defs.get(|all| &all.effects, *effect).filter(|def| !def.condition)
        }
        _ => None,
    };
    match left {
        Some(def) if !def.text.is_empty() => def.text.clone(),
        Some(def) => describe_feature(def.feature()),
        None if (action.spell.is_some() && !action.deals_damage()) || is_intricate(action) => {
            // A stat block's copy of a spell has no words of its own.
            let is_its_original =
                |spell: &&ActionDef| action.spell.is_some() && !action.does.is_empty() && spell.does == action.does;
            let originals =
                defs.layers().flat_map(|layer| layer.actions.values()).map(|own| &**own).filter(is_its_original);
            let worded = [action].into_iter().chain(originals).find(|own| !own.text.is_empty());
            worded.map_or_else(|| describe_action(action), |own| own.text.clone())
        }
        None => describe_action(action),
    }
}

/// How far it reaches and what limits it: `reach 10 ft`, `recharge 5–6`, `costs 2`.
pub fn describe_limits(action: &ActionDef) -> Vec<String> {
    let melee = action.has_tag(known!("melee")) && !action.has_tag(known!("ranged"));
    let range = action.range.map(|range| match action.long_range {
        Some(long) => format!("range {range}/{long} ft"),
        None => format!("{} {range} ft", if melee { "reach" } else { "range" }),
    });
    let targets = action.targets.filter(|targets| *targets > 1).map(|targets| format!("up to {targets} targets"));
    let state = &action.needs.target_flags;
    let state = (!state.is_empty()).then(|| format!("on the {}", names(state, " and ")));
    let recharge = action.recharge.map(|face| format!("recharge {face}{}", if face < 6 { "–6" } else { "" }));
    let uses = action.uses.as_ref().map(uses);
    let answers = action.answers.iter().map(event).collect::<Vec<_>>().join(", or ");
    let answers = Some(answers).filter(|answers| !answers.is_empty());
    let shared = action.shared.map(|shared| format!("one of its {}", shared.title()));
    let cost = match action.takes {
        Some(Activation::Legendary(cost)) if cost > 1 => Some(format!("costs {cost}")),
        _ => None,
    };
    let concentration = action.spell.as_ref().filter(|spell| spell.concentration).map(|_| "concentration".into());
    [range, targets, state, recharge, uses, shared, cost, concentration, answers].into_iter().flatten().collect()
}

/// What a feature does: `AC +2 if it is bloodied; when it dies: 2d6 fire`.
pub fn describe_feature(feature: &FeatureDef) -> String {
    let list = |label: &str, ids: &[Id]| (!ids.is_empty()).then(|| format!("{label}{}", names(ids, ", ")));
    let parts = [
        feature.like.filter(|like| *like != Id::new(&feature.name)).map(|like| format!("as {}", like.title())),
        list("", &feature.flags),
        list("never ", &feature.immune),
        list("lends ", &feature.knows),
        Some(rules(&feature.modifiers, &feature.triggers)),
        feature.value.as_ref().map(|value| format!("value {value}")),
        list("of ", &feature.types),
    ];
    joined(parts, "; ")
}

/// Its own words, else those of the feature that it is like, else its rules read out.
#[cfg(feature = "gui")]
pub fn explain_feature(feature: &FeatureDef, defs: crate::data::lookup::Lookup) -> String {
    let general = feature.like.and_then(|id| defs.get(|all| &all.features, id));
    let texts = [Some(&feature.text), general.map(|own| &own.text)];
    match texts.into_iter().flatten().find(|text| !text.is_empty()) {
        Some(text) => text.clone(),
        None if feature.flavour => "Changes nothing in a fight.".into(),
        None => describe_feature(general.map_or(feature, |own| own)),
    }
}

fn joined(parts: impl IntoIterator<Item = Option<String>>, joint: &str) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(joint)
}

fn rules(modifiers: &[Modifier], triggers: &[Trigger]) -> String {
    joined(modifiers.iter().map(modifier).chain(triggers.iter().map(trigger)).map(Some), "; ")
}

fn labelled(label: &str, expr: &Option<Expr>) -> Option<String> {
    expr.as_ref().map(|expr| format!("{label}{}", english::number(expr)))
}

fn tested(label: &str, test: &Option<Expr>) -> Option<String> {
    test.as_ref().map(|test| format!("{label}{}", english::test(test)))
}

/// `+1d4`, or `-2`.
fn signed(amount: impl ToString) -> String {
    let amount = amount.to_string();
    if amount.starts_with('-') { amount } else { format!("+{amount}") }
}

fn modifier(modifier: &Modifier) -> String {
    let word = |holds: bool, word: &str| holds.then(|| word.to_owned());
    let resist = modifier.resist.iter().map(|(what, how)| Some(format!("{how} to {}", name(*what))));
    let changes = [
        modifier.add.as_ref().map(english::damage).map(signed),
        modifier.instead.as_ref().map(|dice| format!("is {}", english::formula(dice))),
        labelled("×", &modifier.times),
        labelled("at least ", &modifier.at_least),
        labelled("at most ", &modifier.at_most),
        word(modifier.advantage, "with advantage"),
        word(modifier.disadvantage, "with disadvantage"),
        word(modifier.no_advantage, "never with advantage"),
        word(modifier.no_disadvantage, "never with disadvantage"),
        word(modifier.no_critical, "never critical"),
        modifier.result.map(|result| format!("always {result}")),
        (modifier.reroll > 0).then(|| format!("rerolls {} or less", modifier.reroll)),
        labelled("on dice up to ", &modifier.rerolled_dice),
        (modifier.lowest_face > 0).then(|| format!("no die below {}", modifier.lowest_face)),
        word(modifier.explodes, "a highest face brings another die"),
        Some(joined(resist, ", ")),
        Some(names(&modifier.tags, ", ")),
        word(modifier.reflects, "reflected"),
    ];
    let parts = [
        Some(english::statistic(modifier.of)),
        Some(joined(changes, ", ")),
        modifier.aura.as_ref().map(|aura| format!("for each {}", english::kind(aura.node()))),
        tested("if ", &modifier.when),
        labelled("with a chance of ", &modifier.chance),
        word(modifier.once_a_turn, "once a turn"),
        word(modifier.spends_charge, "for a charge"),
    ];
    joined(parts, " ")
}

/// `when it would be hit, if melee`.
fn event(trigger: &Trigger) -> String {
    let who = trigger.of.as_ref().map_or("it".into(), |test| english::any(test.node()));
    let event = format!("when {who} {}", english::cue(trigger.on));
    joined([Some(event), tested("if ", &trigger.when)], ", ")
}

fn trigger(trigger: &Trigger) -> String {
    let terms = [
        Some(event(trigger)),
        labelled("with a chance of ", &trigger.chance),
        trigger.once_a_turn.then(|| "once a turn".into()),
        trigger.uses.as_ref().map(uses),
        (trigger.cooldown != Ticks::ZERO).then(|| format!("once in {}", duration(trigger.cooldown))),
        trigger.to.as_ref().map(|whom| format!("on {}", english::whom(whom))),
    ];
    joined([Some(joined(terms, ", ")), Some(outcomes(&trigger.does))], ": ")
}

fn uses(uses: &Uses) -> String {
    let count = match &uses.plus {
        None => uses.count.to_string(),
        Some(plus) if uses.count == 0 => format!("({})", english::number(plus)),
        Some(plus) => format!("({} + {})", uses.count, english::number(plus)),
    };
    format!("{count}/{}", if uses.rest == Rest::Short { "short rest" } else { "day" })
}

/// What the rules leave to the game master.
pub fn reminders(action: &ActionDef) -> Vec<&str> {
    fn gather<'a>(outcome: &'a Outcome, found: &mut Vec<&'a str>) {
        if let Outcome::Remind(text) = outcome {
            found.push(text);
        }
        outcome.children().for_each(|child| gather(child, found));
    }
    let mut found = Vec::new();
    action.does.iter().for_each(|outcome| gather(outcome, &mut found));
    found
}

/// `Bite + 2 × Claw`.
fn describe_way(way: &[Id]) -> String {
    let run = |run: &[Id]| if run.len() > 1 { format!("{} × {}", run.len(), run[0].title()) } else { run[0].title() };
    way.chunk_by(PartialEq::eq).map(run).collect::<Vec<_>>().join(" + ")
}

fn outcomes(list: &[Outcome]) -> String {
    list.iter().map(outcome).filter(|words| !words.is_empty()).collect::<Vec<_>>().join(", ")
}

fn outcome(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Damage(parts) => damage(parts),
        Outcome::Heal(amount) => format!("heals {}", english::formula(amount)),
        Outcome::TempHp(amount) => format!("{} temporary HP", english::formula(amount)),
        Outcome::Save(terms) => save(terms),
        Outcome::Effect(id) | Outcome::Flag(id) => name(*id),
        Outcome::Apply(terms) => application(terms),
        Outcome::Cure(id) => format!("ends {}", name(*id)),
        Outcome::Weaken(id, by) => format!("{} falls by {}", name(*id), english::number(by)),
        Outcome::By(whom, inner) => format!("by {}: {}", english::whom(whom), outcomes(inner)),
        Outcome::Raise(ability, by) => format!("{} {by:+}", ability.label()),
        Outcome::Give(id, amount) => format!("gives {} {}", english::number(amount), name(*id)),
        Outcome::Take(id, amount) => format!("takes {} {}", english::number(amount), name(*id)),
        Outcome::Steal(id, amount) => format!("steals {} {}", english::number(amount), name(*id)),
        Outcome::Teach(id) => format!("teaches {}", id.title()),
        Outcome::Teleport(_) => "teleports".into(),
        Outcome::Push(feet) | Outcome::PushFrom(_, feet) if *feet < Feet::ZERO => {
            format!("pulled {} ft", Feet::ZERO - *feet)
        }
        Outcome::Push(feet) | Outcome::PushFrom(_, feet) => format!("pushed {feet} ft"),
        Outcome::Walk => "walks there".into(),
        Outcome::Kill => "dies".into(),
        Outcome::ExtraAction => "one more action this turn".into(),
        Outcome::Stabilize => "stabilizes".into(),
        Outcome::Cast(id) => format!("casts {}", id.title()),
        Outcome::OnUser(inner) => format!("on itself: {}", outcomes(inner)),
        Outcome::Sometimes(chance, inner) => format!("{}: {}", percent(*chance), outcomes(inner)),
        Outcome::If(test) => branch(test),
        Outcome::Say(text) => text.trim_end_matches('.').to_owned(),
        Outcome::Remind(_) => String::new(),
        Outcome::Check(terms) => check(terms),
        Outcome::End => "ends".into(),
        Outcome::Contest(terms) => {
            format!("{} against {}; on a win {}", skills(&terms.skills), skills(&terms.against), outcomes(&terms.won))
        }
        Outcome::Escape => "a check to get free".into(),
        Outcome::Release => "lets go".into(),
        Outcome::Pool(pool) => format!("{} HP of creatures, the weakest first: {}", pool.hp, outcomes(&pool.does)),
        Outcome::Throw(id, dice) => format!("rolls {dice} for {}", name(*id)),
        Outcome::Dispel => "ends spells".into(),
        Outcome::Revive(hp) => format!("brings the dead back with {hp} HP"),
        Outcome::Vanish => "vanishes".into(),
        Outcome::SpendMovement(feet) => format!("uses {} ft of movement", english::number(feet)),
        Outcome::Move(feet) => format!("moves up to {}", english::feet(feet.node())),
        Outcome::Flee(feet) => format!("walks away, up to {}", english::feet(feet.node())),
        Outcome::Approach(feet) => format!("walks closer, up to {}", english::feet(feet.node())),
        Outcome::Rise(feet) => format!("rises {}", english::feet(feet.node())),
        Outcome::Spend(Activation::Reaction) => "uses up its reaction".into(),
        Outcome::Spend(share) => {
            format!("uses up its {}action", if *share == Activation::Bonus { "bonus " } else { "" })
        }
        Outcome::Fall => "falls".into(),
        Outcome::Restore(id, count) => format!("uses of {} {}", id.title(), signed(english::number(count))),
        Outcome::MoveZone(ZoneMove { zone, by, away: true }) => format!("{} drifts {by} ft away", zone.title()),
        Outcome::MoveZone(ZoneMove { zone, by, .. }) => format!("moves {} up to {by} ft", zone.title()),
        Outcome::EndZone(id) => format!("ends {}", id.title()),
        Outcome::ExtraReaction => "has its reaction back".into(),
        Outcome::Interrupt => "loses its wind-up".into(),
        Outcome::Distract => "loses concentration".into(),
        Outcome::Attack => "one weapon attack".into(),
        Outcome::Mark(id, value) | Outcome::Keep(id, value) => {
            format!("{} becomes {}", name(*id), english::number(value))
        }
        Outcome::Set(what, value) => format!("{} becomes {}", measure(*what), english::number(value)),
        Outcome::Custom(id, amount) => format!("{} {}", id.words(), english::number(amount)),
        Outcome::Swap => "changes places".into(),
        Outcome::Use(id) => format!("uses {}", id.title()),
        Outcome::Strike => "one melee attack".into(),
        Outcome::Zone(terms) => zone(terms),
        Outcome::Summon(summons) => {
            let count = summons.count.as_ref().map(|count| format!("{count} × ")).unwrap_or_default();
            let what = summons.creature.map_or("a copy".into(), Id::title);
            joined([Some(format!("summons {count}{what}")), Some(outcomes(&summons.then))], ": ")
        }
        Outcome::Transform(form) => {
            format!("becomes {}{}", form.into.title(), if form.keeps_hp { " with the same HP" } else { "" })
        }
        Outcome::To(whom, inner) => format!("on {}: {}", english::whom(whom), outcomes(inner)),
        Outcome::Cancel => "stops it".into(),
        Outcome::Refund => "the slot comes back".into(),
        Outcome::Redirect => "becomes the target".into(),
        Outcome::Divert(share) => format!("takes {} of the damage instead", percent(*share)),
        Outcome::Advantage => "gives advantage".into(),
        Outcome::Disadvantage => "gives disadvantage".into(),
        Outcome::Reroll | Outcome::RerollOne => "the d20 is thrown again".into(),
        Outcome::SetRoll(face) => format!("the d20 shows {}", english::formula(face)),
        Outcome::AddToRoll(amount) => format!("{} to the roll", signed(english::formula(amount))),
        Outcome::AddToAc(amount) => format!("{} AC", signed(english::formula(amount))),
        Outcome::Succeed => "the roll succeeds".into(),
        Outcome::Fail => "the roll fails".into(),
        Outcome::AddDamage(part) => format!("{} damage", signed(english::damage(part))),
        Outcome::ReduceDamage(less) => {
            let kind = less.damage_type.map(|id| format!("{} ", name(id))).unwrap_or_default();
            format!("{} less {kind}damage", english::formula(&less.amount))
        }
        Outcome::ScaleDamage(what, times) => format!("{} damage ×{times}", name(*what)),
        Outcome::ConvertDamage(from, into) if from.is_empty() => format!("damage of no type becomes {}", name(*into)),
        Outcome::ConvertDamage(from, into) => {
            format!(
                "{} damage becomes {}",
                from.iter().map(|id| name(*id)).collect::<Vec<_>>().join(" or "),
                name(*into)
            )
        }
        Outcome::Survive(hp) => format!("stays at {} HP", english::formula(hp)),
    }
}

fn skills(list: &[SkillName]) -> String {
    list.iter().map(|skill| Id::new(skill.word()).title()).collect::<Vec<_>>().join(" or ")
}

fn check(check: &CheckDef) -> String {
    let ability = check.ability.map_or("spellcasting".into(), |ability| ability.label());
    let ability = if check.skills.is_empty() { ability } else { skills(&check.skills) };
    let result = |label: &str, list: &[Outcome]| {
        Some(outcomes(list)).filter(|words| !words.is_empty()).map(|words| format!("on a {label} {words}"))
    };
    let roll = format!("{ability} check DC {}", english::number(&check.dc));
    joined([Some(roll), result("success", &check.passed), result("failure", &check.failed)], ", ")
}

fn zone(zone: &ZoneDef) -> String {
    let parts = [
        Some(match (zone.cube, zone.length) {
            (Some(side), _) => format!("a {side} ft square"),
            (_, Some(length)) => format!("a {length} ft wall"),
            _ => format!("a {} ft zone", zone.radius),
        }),
        zone.ground.difficult.then(|| "of difficult ground".into()),
        (zone.ground.obscured || zone.ground.magical_dark).then(|| "that blocks sight".into()),
        zone.every.map(|every| format!("(every {}: {})", duration(every), outcomes(&zone.tick))),
        (!zone.ending.is_empty()).then(|| format!("(when it ends: {})", outcomes(&zone.ending))),
        zone.follows.then(|| "that follows".into()),
        zone.lasts.map(|lasts| format!("for {}", duration(lasts))),
        Some(rules(&zone.modifiers, &zone.triggers))
            .filter(|rules| !rules.is_empty())
            .map(|rules| format!("({rules})")),
    ];
    joined(parts, " ")
}

fn damage(parts: &[DamageDice]) -> String {
    parts.iter().map(english::damage).collect::<Vec<_>>().join(" + ")
}

fn save(save: &SaveDef) -> String {
    let roll = format!(
        "{} {}",
        save.ability.label(),
        save.dc.as_ref().map_or_else(|| "save".into(), |dc| format!("DC {}", english::number(dc)))
    );
    let failure: Vec<_> =
        [damage(&save.damage), outcomes(&save.failed)].into_iter().filter(|s| !s.is_empty()).collect();
    let mut words = if failure.is_empty() { roll } else { format!("{roll} or {}", failure.join(" and ")) };
    if save.half {
        words += " (half on a success)";
    }
    if !outcomes(&save.passed).is_empty() {
        words += &format!(" (on a success {})", outcomes(&save.passed));
    }
    words
}

fn application(terms: &Application) -> String {
    let until = terms.until.map(|until| match until {
        Until::UserStarts => " until the user's next turn",
        Until::UserEnds => " until the user's next turn ends",
        Until::TargetStarts => " until its next turn",
        Until::TargetEnds => " until its next turn ends",
        Until::TurnEnds => " until this turn ends",
    });
    let lasts = terms.lasts.map(|lasts| format!(" for {}", duration(lasts))).unwrap_or_default();
    let save_ends = if terms.save_ends.is_some() { " (save ends)" } else { "" };
    let escape = labelled(" (escape DC ", &terms.escape).map(|words| words + ")").unwrap_or_default();
    let during = terms.during.map(|cause| format!(" while {}", name(cause))).unwrap_or_default();
    format!("{}{lasts}{during}{}{save_ends}{escape}", name(terms.effect), until.unwrap_or_default())
}

fn branch(branch: &Branch) -> String {
    // A test that only spares those who have met it before is told as that.
    if let (Some(Node::Not(test)), [first @ .., Outcome::Effect(mark)]) =
        (branch.when.as_ref().map(Expr::node), &branch.then[..])
        && **test == Node::Counter(Role::It, Counter::Mine, *mark)
    {
        return format!("{}, once for each creature", outcomes(first));
    }
    // Every type but one is that one, the other way round.
    if let [spared] = crate::data::schema::CREATURE_TYPES
        .iter()
        .filter(|kind| !branch.types.contains(&Id::new(kind)))
        .collect::<Vec<_>>()[..]
        && branch.then.is_empty()
    {
        return format!("if {spared}: {}", outcomes(&branch.otherwise));
    }
    let tests = [
        tested("", &branch.when),
        branch.choice.map(|choice| format!("used as {}", name(choice))),
        Some(names(&branch.flags, " or ")),
        Some(names(&branch.types, " or ")),
        branch.size_at_most.map(|size| format!("{size} or smaller")),
        branch.hp_at_most.map(|hp| format!("at {hp} HP or less")),
    ];
    let test = tests.into_iter().flatten().filter(|test| !test.is_empty()).collect::<Vec<_>>().join(" and ");
    match (outcomes(&branch.then), outcomes(&branch.otherwise)) {
        (then, otherwise) if otherwise.is_empty() => format!("if {test}: {then}"),
        (then, otherwise) if then.is_empty() => format!("unless {test}: {otherwise}"),
        (then, otherwise) => format!("if {test}: {then}; else {otherwise}"),
    }
}

fn name(id: Id) -> String {
    id.words()
}

pub(super) fn names(ids: &[Id], joint: &str) -> String {
    ids.iter().copied().map(name).collect::<Vec<_>>().join(joint)
}

pub(super) fn percent(chance: Chance) -> String {
    format!("{}%", chance.ratio() * Ratio::whole(100))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::load::bestiary;

    #[test]
    fn actions_are_described_by_their_numbers() {
        for (creature, action, words) in [
            ("goblin", "scimitar", "+4 · 1d6+2 slashing"),
            ("wolf", "bite", "+4 · 2d4+2 piercing, STR DC 11 or prone"),
            ("adult_red_dragon", "fire_breath", "60 ft cone · DEX DC 21 or 18d6 fire (half on a success)"),
            ("adult_red_dragon", "detect", "uses Search"),
            ("manticore", "multiattack", "Bite + 2 × Claw, or 3 × Tail Spike"),
            ("ghoul", "claws", "+4 · 2d4+2 slashing, unless undead: CON DC 10 or paralyzed for 1 min (save ends)"),
        ] {
            let found = bestiary()[&Id::new(creature)].actions.iter().find(|own| own.id == Id::new(action)).unwrap();
            assert_eq!(describe_action(found), words);
        }
    }

    #[test]
    fn features_are_described_by_their_rules() {
        let text = r#"(
            name: "Spite",
            modifiers: [(of: ac, add: "2", when: "me is bloodied")],
            triggers: [(on: takes_damage, when: "melee", to: "source", once_a_turn: true, does: [Damage(["1d6 fire"])])],
        )"#;
        let feature: FeatureDef = crate::data::schema::ron_dialect().from_str(text).unwrap();
        assert_eq!(
            describe_feature(&feature),
            "AC +2 if it is bloodied; when it takes damage, if the blow is melee, once a turn, on the attacker: 1d6 fire"
        );
    }
}
