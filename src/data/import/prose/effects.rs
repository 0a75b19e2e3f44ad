//! Single clauses about a target: `is grappled (escape DC 13)`, `if the target is Large or smaller`.

use super::{aim::creature_types, damage, scan::Scan};
use crate::{
    data::{
        import::text::{group, number_in, pattern},
        schema::{Application, Branch, Catalog, Expr, Outcome, Until},
    },
    units::{Feet, Id, Ticks},
};

/// Which targets a clause holds for.
#[derive(Clone, Default)]
pub struct Guard {
    only: Branch,
    pub spared_types: Vec<Id>,
}

impl Guard {
    pub fn wrap(self, mut outcomes: Vec<Outcome>) -> Vec<Outcome> {
        if self.only != Branch::default() {
            outcomes = vec![Outcome::If(Branch { then: outcomes, ..self.only })];
        }
        if !self.spared_types.is_empty() {
            outcomes = vec![Outcome::If(Branch { types: self.spared_types, otherwise: outcomes, ..Branch::default() })];
        }
        outcomes
    }
}

/// `if the target is a Large or smaller creature other than an undead`.
pub fn guard(scan: &mut Scan) -> Option<Guard> {
    scan.attempt(|scan| {
        let mut guard = Guard::default();
        if scan.skip(pattern!("^ ?if <target> can (?:see|hear) (?:the [a-z' -]+|it|her|him)")) {
            return Some(guard);
        }
        scan.take(pattern!("^ ?if (?:<target> is|it's)(?: an?\\b)?"))?;
        let before = scan.rest().len();
        if let Some(size) = scan.take(pattern!("^ (<size>) or smaller")) {
            guard.only.size_at_most = group(&size, 1).parse().ok();
        }
        if scan.skip(pattern!("^ humanoid")) {
            guard.only.types.push(Id::new("humanoid"));
        }
        if let Some(kind) = scan.take(pattern!("^ non-?([a-z]+)")) {
            guard.spared_types = Some(creature_types(group(&kind, 1))).filter(|types| !types.is_empty())?;
        }
        scan.skip(pattern!("^ (?:creature|target)(?: or a flammable object)?"));
        if let Some(kinds) =
            scan.take(pattern!("^ (?:other than|(?:that|and) isn't) (?:an? )?[a-z]+(?: or (?:an? )?[a-z]+)?"))
        {
            guard.spared_types = creature_types(group(&kinds, 0));
        }
        if let Some(limit) = scan.take(pattern!("^ (?:that has|with) ([0-9]{1,9}) hit points or fewer")) {
            guard.only.hp_at_most = group(&limit, 1).parse().ok();
        }
        (scan.rest().len() < before && pattern!("^(?:,|$| and the )").is_match(scan.rest())).then_some(guard)
    })
}

/// The one proviso that is taken to hold: that the attacker has a limb free to grapple with.
pub fn free_hand() -> &'static regex::Regex {
    pattern!(" if the [a-z ]+ isn't already [a-z]+ing an?(?:other)? (?:creature|target)")
}

/// Clauses joined by commas and `and`, for as long as they are understood.
pub fn list(scan: &mut Scan, catalog: &Catalog) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    while let Some(more) = scan.attempt(|scan| {
        scan.skip(pattern!("^,? ?(?:and )?(?:<target> )?(?:also )?"));
        let clause = one(scan, catalog)?;
        if let Some(guard) = guard(scan) {
            return Some(guard.wrap(clause));
        }
        if let Some(proviso) = free_hand().find(scan.rest()).filter(|proviso| proviso.start() == 0) {
            *scan = Scan::new(&scan.rest()[proviso.end()..]);
        }
        (!pattern!("^(?:,? (?:if|unless)| (?:when|while)) ").is_match(scan.rest())).then_some(clause)
    }) {
        outcomes.extend(more);
    }
    outcomes
}

fn one(scan: &mut Scan, catalog: &Catalog) -> Option<Vec<Outcome>> {
    let hit = scan.attempt(|scan| {
        scan.skip(pattern!("^(?:takes?|taking|suffers?) (?:an (?:extra|additional) )?"));
        damage::read(scan, catalog)
    });
    if let Some(hit) = hit {
        return Some(vec![Outcome::Damage(hit)]);
    }
    if let Some(push) = scan.take(pattern!(
        "^(?:(?:be |is )?(?:pushed|flung|thrown)|the [a-z' -]+ pushes <target>) (?:back |up to |up )?([0-9]{1,4})<feet>",
        "(?: straight)?(?: away| back)?(?: from (?:it(?:self)?|the [a-z'-]+(?: [a-z]+)??)\\b)?",
        "(?: in a random direction)?(?: and |,|$)",
    )) {
        return Some(vec![Outcome::Push(Feet::new(group(&push, 1).parse().ok()?))]);
    }
    if let Some(pull) = scan.take(pattern!(
        "^(?:(?:be |is )?pulled|the [a-z' -]+ pulls <target>) (?:up to )?([0-9]{1,4})<feet>",
        "(?: straight)? towards? (?:it(?:self)?|the [a-z'-]+)",
    )) {
        return Some(vec![Outcome::Push(Feet::new(-group(&pull, 1).parse::<i64>().ok()?))]);
    }
    if scan.skip(pattern!("^dies?$")) {
        return Some(vec![Outcome::Kill]);
    }
    // Markers that keep the time and the repeated save; their own text says what is left to the game master.
    let marker = if scan.skip(pattern!("^can't (?:use|take) reactions[,;] its speed is halved[,;].*")) {
        "slowed"
    } else if scan.skip(pattern!("^(?:have|has) disadvantage on strength-based [a-z0-9, ]+?(?:throws|tests)")) {
        "weakened"
    } else {
        return conditions(scan);
    };
    Some(vec![Outcome::Apply(Application { effect: Id::new(marker), ..duration(scan).unwrap_or_default() })])
}

fn conditions(scan: &mut Scan) -> Option<Vec<Outcome>> {
    let found = scan.take(pattern!(
        "^(?:begins to turn to stone and )?(?:(?:be|is|are|becomes?|falls?|has|have|gains?) )?",
        "(?:also )?(?:magically )?(?:knocked )?(?:the )?",
        "(<condition>(?:(?:,? and|,) (?:knocked )?<condition>)*)(?: conditions?)?",
    ))?;
    let escape = scan.take(pattern!(r"^ ?\(escape dc ?([0-9]+)\)")).and_then(|dc| group(&dc, 1).parse::<Expr>().ok());
    scan.skip(pattern!("^ (?:by|of|from) (?:webbing|it\\b|one of [a-z]+ [a-z]+|the [a-z'-]+)"));
    let terms = duration(scan).unwrap_or_default();
    let names = pattern!("<condition>").find_iter(group(&found, 1));
    let terms = Application { escape, ..terms };
    let applied = names.map(|name| Outcome::Apply(Application { effect: Id::new(name.as_str()), ..terms.clone() }));
    Some(applied.collect())
}

pub fn duration(scan: &mut Scan) -> Option<Application> {
    if let Some(span) = scan.take(pattern!("^ for (?:up to )?([0-9]{1,4}|one|an?) (round|minute|hour|day)s?")) {
        let count = number_in(group(&span, 1), pattern!("([0-9]+)")).unwrap_or(1_u64);
        let seconds = match group(&span, 2) {
            "round" => 6,
            "minute" => 60,
            "hour" => 3600,
            _ => 86_400,
        };
        return Some(Application { lasts: Some(Ticks::seconds(count * seconds)), ..Application::default() });
    }
    if scan.skip(pattern!("^ until (?:the|this) grapple ends")) {
        return None;
    }
    let moment =
        scan.take(pattern!("^ until the (start|beginning|end) of (its|their|the [a-z' -]+?) (?:next )?turn"))?;
    let targets = matches!(group(&moment, 2), "its" | "their" | "the target's" | "the creature's");
    let until = match (targets, group(&moment, 1) == "end") {
        (true, true) => Until::TargetEnds,
        (true, false) => Until::TargetStarts,
        (false, true) => Until::UserEnds,
        (false, false) => Until::UserStarts,
    };
    Some(Application { until: Some(until), ..Application::default() })
}
