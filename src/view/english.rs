//! Tests and amounts of the rules language, read out in English.

use crate::{
    data::schema::{
        Counter, Cue, DamageDice, Detail, Expr, Formula, Measure, Node, Operator, Pick, Ranking, Role, Size, Stat,
        State, THAT_TYPE, Whom,
    },
    units::{Id, Ratio, Ticks},
};

/// `the target is bloodied`.
pub fn test(expr: &Expr) -> String {
    clause(expr.node(), true)
}

/// `half its level + 2`.
pub fn number(expr: &Expr) -> String {
    amount(expr.node())
}

pub fn formula(formula: &Formula) -> String {
    match &formula.plus {
        None => formula.dice.to_string(),
        Some(plus) if formula.dice == crate::dice::Dice::default() => number(plus),
        Some(plus) => format!("{} + {}", formula.dice, number(plus)),
    }
}

pub fn damage(part: &DamageDice) -> String {
    let kind = part
        .damage_type
        .map(|kind| if kind == THAT_TYPE { " of that type".into() } else { format!(" {}", kind.words()) });
    formula(&part.amount) + &kind.unwrap_or_default()
}

/// `10 min`, `8 h`.
pub fn duration(span: Ticks) -> String {
    let unit =
        [(Ticks::HOUR, "h"), (Ticks::seconds(60), "min")].into_iter().find(|(unit, _)| span.0.is_multiple_of(unit.0));
    unit.map_or_else(|| span.to_string(), |(unit, word)| format!("{} {word}", span.0 / unit.0))
}

pub fn whom(whom: &Whom) -> String {
    match whom {
        Whom::One(Role::Me) => "itself".into(),
        Whom::One(own) => role(*own).into(),
        Whom::Some(Pick::All, test) => format!("each {}", kind(test.node())),
        Whom::Some(Pick::Random, test) => format!("a random {}", kind(test.node())),
        Whom::Some(pick, test) => format!("the {pick} {}", kind(test.node())),
        Whom::Ranked(Ranking { highest, by, among, count }) => {
            let how_many =
                if count.whole() == Some(1) { String::new() } else { format!(" ({} of them)", number(count)) };
            let end = if *highest { "highest" } else { "lowest" };
            format!("the {}{how_many} for whom {} is {end}", kind(among.node()), number(by))
        }
    }
}

/// Who passes a test, as a noun: `foe within 10 ft`.
pub fn kind(test: &Node) -> String {
    let (mut noun, mut before, mut after, mut rest) = ("creature".to_owned(), String::new(), String::new(), Vec::new());
    for part in conjuncts(test) {
        match part {
            Node::Is(Role::It, state @ (State::Ally | State::Foe | State::Player)) if noun == "creature" => {
                noun = state.word().into()
            }
            Node::Is(Role::It, State::Other) => before.insert_str(0, "other "),
            Node::Is(
                Role::It,
                state @ (State::Conscious | State::Bloodied | State::Dead | State::Marked | State::Surprised),
            ) => before += &format!("{state} "),
            Node::Is(Role::It, State::Held) => after += " that it holds",
            Node::Is(Role::It, State::Present | State::Reachable) => {}
            Node::IsType(Role::It, own) => before += &format!("{} ", own.words()),
            Node::Binary(Operator::AtMost, sides) if sides[0] == Node::Measure(Role::It, Measure::Distance) => {
                after += &format!(" within {}", feet(&sides[1]))
            }
            other => rest.push(clause(other, true).replace("that one ", "it ")),
        }
    }
    let rest = if rest.is_empty() { String::new() } else { format!(" (if {})", rest.join(" and ")) };
    format!("{before}{noun}{after}{rest}")
}

/// With its article: `a foe`, `an ally`.
pub fn any(test: &Node) -> String {
    match kind(test) {
        noun if noun.starts_with("other") => format!("an{noun}"),
        noun if noun.starts_with(['a', 'e', 'i', 'o', 'u']) => format!("an {noun}"),
        noun => format!("a {noun}"),
    }
}

fn conjuncts(node: &Node) -> Vec<&Node> {
    match node {
        Node::Binary(Operator::And, sides) => sides.iter().flat_map(conjuncts).collect(),
        other => vec![other],
    }
}

fn role(role: Role) -> &'static str {
    match role {
        Role::Me => "it",
        Role::Source => "the attacker",
        Role::Target => "the target",
        Role::Giver => "its source",
        Role::It => "that one",
    }
}

fn whose(own: Role) -> String {
    if own == Role::Me { "its".into() } else { format!("{}'s", role(own)) }
}

pub fn feet(node: &Node) -> String {
    match node {
        Node::Number(feet) => format!("{feet} ft"),
        Node::Binary(Operator::Minus, sides) if let [Node::Number(whole), Node::Number(spent)] = &**sides => {
            format!("{} ft", *whole - *spent)
        }
        _ => amount(node),
    }
}

/// A statement that the test holds or, without `holds`, that it does not.
fn clause(node: &Node, holds: bool) -> String {
    let (is, has, does) = if holds { ("is", "has", "") } else { ("is not", "lacks", "does not ") };
    let verb = |stem: &str| if holds { format!("{stem}s") } else { format!("{does}{stem}") };
    match node {
        Node::Not(inner) => clause(inner, !holds),
        // That `within` stops at walls goes without saying.
        Node::Binary(Operator::And, sides) if sides[1] == Node::Is(Role::It, State::Reachable) => {
            clause(&sides[0], holds)
        }
        Node::Binary(joint @ (Operator::And | Operator::Or), sides) => {
            let [left, right] = sides.each_ref().map(|side| match side {
                Node::Binary(inner @ (Operator::And | Operator::Or), _) if inner != joint => {
                    format!("({})", clause(side, holds))
                }
                _ => clause(side, holds),
            });
            // "It is undead or it is fiend" needs its subject once.
            let shared = right.split_once(" is ").filter(|(subject, rest)| {
                left.starts_with(&format!("{subject} is "))
                    && left.matches(" is ").count() == 1
                    && rest.starts_with("not ") == left.contains(" is not ")
            });
            format!(
                "{left} {} {}",
                if (*joint == Operator::And) == holds { "and" } else { "or" },
                shared.map_or(&*right, |(_, rest)| rest)
            )
        }
        Node::Binary(
            order @ (Operator::Less
            | Operator::AtMost
            | Operator::Equal
            | Operator::Unequal
            | Operator::AtLeast
            | Operator::More),
            sides,
        ) => {
            let words = match (order, holds) {
                (Operator::Less, true) | (Operator::AtLeast, false) => "is below",
                (Operator::AtMost, true) | (Operator::More, false) => "is at most",
                (Operator::Equal, true) | (Operator::Unequal, false) => "is",
                (Operator::Unequal, true) | (Operator::Equal, false) => "is not",
                (Operator::AtLeast, true) | (Operator::Less, false) => "is at least",
                _ => "is above",
            };
            match &sides[0] {
                Node::Count(test) if (order, &sides[1]) == (&Operator::More, &Node::Number(Ratio::ZERO)) => {
                    clause(&Node::Count(test.clone()), holds)
                }
                far @ (Node::Measure(_, Measure::Distance) | Node::Detail(Detail::Distance) | Node::Distance(..)) => {
                    format!("{} {words} {}", amount(far), feet(&sides[1]))
                }
                Node::Measure(who, Measure::Size)
                    if let Node::Number(index) = sides[1]
                        && let Some(size) = Size::ALL.get(index.truncated() as usize) =>
                {
                    format!("{} {words} {size}", role(*who))
                }
                left => format!("{} {words} {}", amount(left), amount(&sides[1])),
            }
        }
        Node::Count(test) if holds => format!("there is {}", any(test)),
        Node::Count(test) => format!("there is no {}", kind(test)),
        Node::Is(who, state) => format!("{} {is} {}", role(*who), state_words(*state)),
        Node::IsSame(one, other) => {
            format!("{} {is} {}", role(*one), if *other == Role::Me { "itself" } else { role(*other) })
        }
        Node::IsType(who, own) => format!("{} {is} {}", role(*who), own.words()),
        Node::IsSize(who, size) => format!("{} {is} {size}", role(*who)),
        Node::Has(who, id)
            if id.as_str().ends_with("ed")
                || ["prone", "unconscious", "invisible", "hidden"].contains(&id.as_str()) =>
        {
            format!("{} {is} {}", role(*who), id.words())
        }
        Node::Has(who, id) => format!("{} {has} {}", role(*who), id.title()),
        Node::Counter(who, Counter::Immune, id) => format!("{} {is} immune to being {}", role(*who), id.words()),
        Node::Counter(who, Counter::Mine, id) => format!("{} {is} {} by it", role(*who), id.words()),
        Node::Counter(who, _, id) => format!("{} {has} {}", role(*who), id.words()),
        Node::In(who, place) => format!("{} {is} in {}", role(*who), place.words()),
        Node::Crosses(zone) => {
            format!("the line of it {} {}", if holds { "crosses" } else { "does not cross" }, zone.title())
        }
        Node::Detail(Detail::Concentration) => format!("the save {is} for concentration"),
        Node::Sees(one, other) => format!("{} {} {}", role(*one), verb("see"), role(*other)),
        Node::Tag(tag) => format!(
            "the blow {is} {}",
            ["weapon", "spell"]
                .iter()
                .find(|own| **own == tag.as_str())
                .map_or(tag.words(), |own| format!("a {own}'s"))
        ),
        Node::Deals(kind) if *kind == THAT_TYPE => format!("the damage {is} of that type"),
        Node::Deals(kind) => format!("the damage {is} {}", kind.words()),
        Node::DeathSave => format!("the roll {is} a death save"),
        Node::SaveIs(ability) => format!("the roll {is} for {}", ability.label()),
        Node::SkillIs(skill) => format!("the roll {is} for {}", Id::new(skill.word()).title()),
        Node::ActionIs(id) => format!("the action {is} {}", id.title()),
        Node::EventIs(id) => format!("the event {is} {}", id.words()),
        Node::ActionHas(tag) => format!("the action {is} {}", tag.words()),
        Node::EffectIs(id) if id.as_str() == "conditions" => format!("the effect {is} a condition"),
        Node::EffectIs(id) => format!("the effect {is} {}", id.words()),
        Node::Detail(Detail::Attack) => format!("the blow {is} an attack"),
        Node::Detail(own @ (Detail::Melee | Detail::Ranged | Detail::Finesse | Detail::Mastered)) => {
            format!("the blow {is} {own}")
        }
        Node::Detail(own @ (Detail::Advantage | Detail::Disadvantage)) => format!("the roll {has} {own}"),
        Node::Detail(Detail::Passed) => format!("the roll {}", if holds { "succeeded" } else { "failed" }),
        Node::Detail(Detail::Half) => format!("a success {} the damage", verb("halve")),
        Node::Detail(Detail::Proficient) => format!("it {is} proficient in the roll"),
        Node::Detail(Detail::Chained) => format!("that {is} set off by another rule"),
        Node::Detail(Detail::Followed) => format!("another strike {is} coming"),
        Node::Detail(Detail::Area) => format!("the action {has} an area"),
        Node::Detail(Detail::Typed) => format!("the damage {has} a type"),
        Node::Detail(Detail::BonusAction) => format!("the action {is} a bonus action"),
        other => format!("{} {} 0", amount(other), if holds { "is above" } else { "is" }),
    }
}

fn state_words(state: State) -> &'static str {
    match state {
        State::Ally => "an ally",
        State::Foe => "a foe",
        State::Other => "someone else",
        State::Player => "a player",
        State::Able => "able to act",
        State::Acting => "taking its turn",
        State::Unready => "yet to act",
        State::Held => "in its grip",
        other => other.word(),
    }
}

fn amount(node: &Node) -> String {
    match node {
        Node::Number(number) => number.to_string(),
        Node::Dice(dice) => dice.to_string(),
        Node::WeaponDie => "one weapon die".into(),
        Node::Value => "its stated amount".into(),
        Node::AmountOf(kind) => format!("the {} damage", kind.words()),

        Node::Measure(who, own) => format!("{} {}", whose(*who), measure(*own)),
        Node::Counter(who, Counter::Stacks, id) => format!("{} doses of {}", whose(*who), id.words()),
        Node::Counter(who, Counter::Spent, id) => format!("{} spent {}", whose(*who), id.words()),
        Node::Counter(who, Counter::Left, id) => format!("the seconds left of {} {}", whose(*who), id.words()),
        Node::Counter(who, Counter::Takes, id) => {
            format!("the share of {} damage that {} takes", id.words(), role(*who))
        }
        Node::Counter(who, _, id) => format!("{} {}", whose(*who), id.words()),
        Node::Distance(one, other) => format!("the distance from {} to {}", role(*one), role(*other)),
        Node::Count(test) => format!("1 for each {}", kind(test)),
        Node::Sum(terms) => format!("{} for each {}", amount(&terms[0]), kind(&terms[1])),
        Node::Floor(inner) => amount(inner),
        Node::Detail(own) if let Some(words) = detail(*own) => words.into(),
        Node::Binary(operator, sides) => {
            let operand = |side: &Node| match side {
                Node::Binary(Operator::Plus | Operator::Minus, _) if *operator != Operator::Plus => {
                    format!("({})", amount(side))
                }
                _ => amount(side),
            };
            let [left, right] = sides.each_ref().map(operand);
            match operator {
                Operator::Plus => format!("{left} + {right}"),
                Operator::Minus if left == "0" => format!("-{right}"),
                Operator::Minus => format!("{left} − {right}"),
                Operator::Times => format!("{left} × {right}"),
                Operator::Over if right == "2" => format!("half {left}"),
                Operator::Over => format!("{left} ÷ {right}"),
                Operator::Min => format!("{left} (at most {right})"),
                Operator::Max if matches!(sides[0], Node::Number(_)) => format!("{right} (at least {left})"),
                Operator::Max => format!("{left} (at least {right})"),
                _ => format!("(1 if {})", clause(node, true)),
            }
        }
        test => format!("(1 if {})", clause(test, true)),
    }
}

/// `None` for a detail that is a test.
fn detail(detail: Detail) -> Option<&'static str> {
    Some(match detail {
        Detail::Roll => "the die",
        Detail::Total => "the roll's total",
        Detail::Dc => "the DC",
        Detail::Amount => "the damage",
        Detail::Lost => "the HP lost",
        Detail::Unresisted => "the damage that resistances would leave",
        Detail::BaseLevel => "the spell's own level",
        Detail::SpellLevel => "the spell's level",
        Detail::Slot => "the slot's level",
        Detail::Distance => "the distance",
        Detail::Stacks => "its doses",
        Detail::Mod | Detail::AttackMod => "its modifier",
        Detail::Level => "its level",
        Detail::Round => "the round",
        Detail::Time => "the time in seconds",
        Detail::Edition => "the edition",
        _ => return None,
    })
}

pub fn measure(measure: Measure) -> String {
    let words = measure.word().split('_').map(|word| match word {
        "mod" => "modifier".into(),
        "proficiency" => "proficiency bonus".into(),
        "moved" => "feet moved".into(),
        "str" | "dex" | "con" | "int" | "wis" | "cha" | "hp" | "ac" | "dc" | "cr" => word.to_uppercase(),
        word => word.to_owned(),
    });
    words.collect::<Vec<_>>().join(" ")
}

pub fn statistic(stat: Stat) -> String {
    match stat {
        Stat::Attack => "its attack rolls".into(),
        Stat::Attacked => "attack rolls against it".into(),
        Stat::CriticalOn => "the face for a critical hit".into(),
        Stat::DamageAgainst => "damage against it".into(),
        Stat::HealingTaken => "the healing that it gets".into(),
        Stat::Cover => "cover against its attacks".into(),
        Stat::Prepare => "its wind-ups".into(),
        Stat::Pushed => "how far it is pushed".into(),
        Stat::SpellDc => "its spell save DC".into(),
        _ => stat.word().parse().map_or_else(|_| stat.word().replace('_', " "), measure),
    }
}

/// What follows "when it".
pub fn cue(cue: Cue) -> String {
    match cue {
        Cue::StartsTurn => "starts its turn".into(),
        Cue::EndsTurn => "ends its turn".into(),
        Cue::Custom => "meets an event".into(),
        Cue::Casts => "casts a spell".into(),
        Cue::RollsAttack => "rolls to hit".into(),
        Cue::RollsInitiative => "rolls initiative".into(),
        Cue::TakesShortRest => "takes a short rest".into(),
        Cue::TakesLongRest => "takes a long rest".into(),
        Cue::Drops => "drops to 0 HP".into(),
        Cue::WouldDrop => "would drop to 0 HP".into(),
        Cue::LeavesReach => "moves out of reach".into(),
        Cue::Prepares => "begins a wind-up".into(),
        Cue::EntersReach => "comes within reach".into(),
        _ => cue
            .word()
            .replace("_save", "_a_save")
            .replace("_check", "_a_check")
            .replace("_effect", "_an_effect")
            .replace('_', " "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_amounts_read_as_english() {
        for (written, read) in [
            ("me is bloodied and not source is foe", "it is bloodied and the attacker is not a foe"),
            ("not (target is undead or target is fiend)", "the target is not undead and not fiend"),
            ("any(ally and other and it.distance <= 5)", "there is another ally within 5 ft"),
            ("not me.hp >= me.max_hp / 2", "its HP is below half its max HP"),
        ] {
            assert_eq!(test(&written.parse().unwrap()), read);
        }
        assert_eq!(number(&"2 * (me.level + me.con_mod)".parse().unwrap()), "2 × (its level + its CON modifier)");
    }
}
