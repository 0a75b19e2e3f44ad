//! A modifier, a trigger or an outcome in a few words.

use crate::{
    data::schema::{
        Activation, Application, Branch, CheckDef, Counter, DamageDice, Expr, Modifier, Node, Outcome, Rest, Role,
        SaveDef, SkillName, Trigger, Until, Uses, ZoneDef, ZoneMove,
    },
    units::{Chance, Feet, Id, Ratio, Ticks},
    view::{
        english::{self, duration},
        words::measure,
    },
};

pub(super) fn joined(parts: impl IntoIterator<Item = Option<String>>, joint: &str) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(joint)
}

pub(super) fn rules(modifiers: &[Modifier], triggers: &[Trigger]) -> String {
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
pub(super) fn event(trigger: &Trigger) -> String {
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

pub(super) fn uses(uses: &Uses) -> String {
    let count = match &uses.plus {
        None => uses.count.to_string(),
        Some(plus) if uses.count == 0 => format!("({})", english::number(plus)),
        Some(plus) => format!("({} + {})", uses.count, english::number(plus)),
    };
    format!("{count}/{}", if uses.rest == Rest::Short { "short rest" } else { "day" })
}

pub(super) fn outcomes(list: &[Outcome]) -> String {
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

pub(super) fn branch(branch: &Branch) -> String {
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

pub fn names(ids: &[Id], joint: &str) -> String {
    ids.iter().copied().map(name).collect::<Vec<_>>().join(joint)
}

pub fn percent(chance: Chance) -> String {
    format!("{}%", chance.ratio() * Ratio::whole(100))
}
