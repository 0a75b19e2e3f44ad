//! One hit in its three forms: a reply, a headline with steps, and a block of the printed log.

use super::{count, d20, faces, fact::life_line, terms::adjustment};
use crate::{
    data::schema::Resistance,
    rules::{
        creature::Secrecy,
        journal::{Amendment, HitRecord, Layer, Note, RolledPart},
        values::Tags,
    },
    units::{Amount, Id},
    view::{Line, Tone, Viewer},
};

/// `14 fire`, or `14`.
pub fn typed(amount: Amount, damage_type: Option<Id>) -> String {
    damage_type.map_or(amount.to_string(), |name| format!("{amount} {}", name.words()))
}

pub struct HitWords<'a> {
    viewer: Viewer<'a>,
    hit: &'a HitRecord,
    name: String,
    source: Option<String>,
    /// Nothing is told of what a hit does to a hidden creature: it would give its statistics away.
    masked: bool,
    /// The weapon and the dice of a secret source stay secret, and an NPC's dice do too.
    shows_cause: bool,
    shows_dice: bool,
}

impl<'a> HitWords<'a> {
    pub fn new(viewer: Viewer<'a>, hit: &'a HitRecord) -> Option<Self> {
        let shows_cause = hit.source.as_ref().is_none_or(|source| viewer.sees(source));
        Some(Self {
            viewer,
            hit,
            name: viewer.name(&hit.target)?,
            source: hit.source.as_ref().and_then(|source| viewer.name(source)),
            masked: viewer.secrecy(&hit.target) != Secrecy::Visible,
            shows_cause,
            shows_dice: viewer.is_gm() || hit.source.as_ref().is_some_and(|source| viewer.knows_statistics(source)),
        })
    }

    fn is_healing(&self) -> bool {
        self.hit.tags.has(Tags::HEALING) || self.hit.total < 0
    }

    fn is_cancelled(&self) -> bool {
        self.hit.tags.has(Tags::CANCELLED)
    }

    /// Whether a late reaction can still change it.
    pub fn is_amendable(&self) -> bool {
        self.viewer.is_gm() && !self.is_healing() && !self.is_cancelled()
    }

    fn was_rolled(&self) -> bool {
        self.shows_dice && self.hit.trace.rolls.iter().any(|roll| !roll.throw.faces.is_empty() || roll.shown.is_some())
    }

    fn healed(&self) -> Amount {
        self.hit.health.current() - self.hit.hp_before
    }

    /// `14 fire`, `8 piercing + 4 fire`, or the total alone where the parts no longer add up to it.
    fn amount(&self) -> String {
        let HitRecord { parts, total, .. } = self.hit;
        let felt: Vec<_> = parts.iter().filter(|part| part.amount != 0).collect();
        match (&parts[..], &felt[..]) {
            ([only], _) | (_, &[only]) => typed(*total, only.damage_type),
            (_, [_, _, ..])
                if felt.iter().all(|part| part.amount > 0)
                    && felt.iter().map(|part| part.amount).sum::<Amount>() == *total =>
            {
                felt.iter().map(|part| typed(part.amount, part.damage_type)).collect::<Vec<_>>().join(" + ")
            }
            _ => total.to_string(),
        }
    }

    /// `22 → 8`, if the audience may know it.
    fn hp_change(&self) -> Option<String> {
        self.viewer
            .knows_hp(&self.hit.target)
            .then(|| format!("{} → {}", self.hit.hp_before, self.hit.health.current()))
    }

    fn word(&self) -> Option<&'static str> {
        self.viewer
            .word_for(&self.hit.target, self.hit.health)
            .filter(|_| self.hp_change().is_none() && self.hit.life.is_none())
    }

    /// The death, fall or waking that it caused.
    pub fn ending(&self) -> Option<Line> {
        self.hit.life.filter(|_| !self.masked).map(|life| life_line(&self.name, life, self.hit.unliving))
    }

    fn notes(&self) -> impl Iterator<Item = &Note> {
        // An NPC's stamina, charges and saves are statistics.
        let is_plain_to_see = |note: &Note| {
            matches!(
                note,
                Note::Resisted { .. }
                    | Note::Changed { by: Layer::Save | Layer::Late(_) | Layer::Invulnerable, .. }
                    | Note::Massive
            )
        };
        self.hit.trace.notes.iter().filter(move |note| match note {
            Note::Modified { .. } => self.viewer.is_gm(),
            Note::Lucky(_) | Note::Exploded(_) | Note::ThrownTwice { .. } | Note::LeftOut { .. } => self.shows_dice,
            _ => self.viewer.knows_statistics(&self.hit.target) || is_plain_to_see(note),
        })
    }

    /// ` (Sneak Attack)`, for whoever is told where modifiers come from.
    fn credit(&self, by: &Option<String>) -> String {
        self.viewer.told(by.as_slice()).iter().map(|by| format!(" ({by})")).collect()
    }

    fn step(&self, note: &Note) -> (String, String) {
        let (label, text) = step(note);
        match note {
            Note::Resisted { by, .. } => (label, text + &self.credit(by)),
            // Whoever answered the hit may be a secret.
            Note::Altered { .. } | Note::Survived { .. } if !self.viewer.is_gm() => ("Changed".into(), text),
            _ => (label, text),
        }
    }

    pub fn reply(&self, roll_is_shared: bool) -> Vec<Line> {
        let (hit, name) = (self.hit, &self.name);
        if self.masked {
            return vec![format!("{name} is {}.", if hit.tags.has(Tags::HEALING) { "healed" } else { "hit" }).into()];
        }
        if self.is_cancelled() {
            let by = match hit.trace.notes.last() {
                None => String::new(),
                // Such an action does something else in place of its damage.
                Some(Note::Altered { reason, .. }) if hit.trace.cause.as_deref() == Some(reason) => {
                    return vec![format!("{name} takes no damage from it.").into()];
                }
                Some(Note::Altered { reason, .. }) if self.viewer.is_gm() => format!(" by {reason}"),
                Some(Note::Altered { .. }) => String::new(),
                Some(_) => " by a reaction".into(),
            };
            let what = if hit.tags.has(Tags::HEALING) { "healing of" } else { "hit on" };
            return vec![format!("The {what} {name} is cancelled{by}.").into()];
        }
        let mut lines = if self.was_rolled() && !roll_is_shared { self.roll_lines() } else { Vec::new() };
        if !self.was_rolled() {
            lines.extend(self.additions());
        }
        lines.extend(self.notes().flat_map(|note| self.note_lines(note)));
        // One resisted part says it all in its own two lines.
        let is_told =
            hit.parts.len() == 1 && hit.trace.notes.last().is_some_and(|note| matches!(note, Note::Resisted { .. }));
        let is_plain_roll =
            self.was_rolled() && hit.trace.notes.is_empty() && hit.parts.len() == 1 && self.hp_change().is_some();
        if self.is_healing() && !is_plain_roll {
            lines.push(self.healing_line());
        } else if !self.is_healing() && !is_told && !is_plain_roll {
            let critical = if hit.tags.has(Tags::CRITICAL) && !self.was_rolled() { " (critical)" } else { "" };
            lines.push(
                Line::from(format!("{name} takes "))
                    .then(Tone::Damage, format!("{} damage", self.amount()))
                    .plain(format!("!{critical}")),
            );
        }
        lines.extend(self.hp_lines(if self.was_rolled() { format!("{name} ") } else { String::new() }));
        lines.extend(self.word().map(|word| format!("{name} is {word}.").into()));
        lines.extend(self.ending());
        lines
    }

    /// The name of the rule behind a hit that no weapon dealt, for whoever is told where numbers come from.
    pub fn rule(&self) -> Option<&'a str> {
        let is_told = self.viewer.is_gm() && !self.hit.tags.has(Tags::WEAPON);
        self.hit.trace.cause.as_deref().filter(|_| is_told)
    }

    fn roll_lines(&self) -> Vec<Line> {
        let healing = self.hit.tags.has(Tags::HEALING);
        let thrown: Vec<_> = self
            .hit
            .trace
            .rolls
            .iter()
            .filter(|roll| !roll.throw.faces.is_empty())
            .map(|roll| roll.throw.dice.to_string())
            .collect();
        let critical = if self.hit.tags.has(Tags::CRITICAL) && !healing { " (critical)" } else { "" };
        let heading = (!thrown.is_empty()).then(|| {
            format!("Rolling {}: {}{critical}", if healing { "healing" } else { "damage" }, thrown.join(" + ")).into()
        });
        let result = |roll: &RolledPart| {
            let line = Line::from(format!("Result: {}", working(roll, " ")));
            // Only what a modifier takes off can be below 0.
            let line = match if roll.by.is_some() { roll.throw.total } else { roll.throw.total.max(0) } {
                total if healing => line.then(Tone::Healing, format!("{total} HP healed")),
                total => line.then(Tone::Damage, format!("{} damage", typed(total, roll.damage_type))),
            };
            line.then(Tone::Dim, self.credit(&roll.by))
        };
        heading.into_iter().chain(self.hit.trace.rolls.iter().map(result)).collect()
    }

    /// What modifiers added to an amount that took no dice.
    fn additions(&self) -> impl Iterator<Item = Line> {
        self.viewer.told(&self.hit.trace.rolls).iter().filter_map(|roll| {
            let sign = if roll.throw.total < 0 { "" } else { "+" };
            let text = format!("{}: {sign}{}", roll.by.as_ref()?, typed(roll.throw.total, roll.damage_type));
            Some(Line::toned(Tone::Dim, text))
        })
    }

    fn healing_line(&self) -> Line {
        if self.hp_change().is_none() {
            return format!("{} is healed.", self.name).into();
        }
        let capped = if self.healed() < -self.hit.total { " (at max HP)" } else { "" };
        Line::from(format!("{} healed for ", self.name))
            .then(Tone::Healing, format!("{} HP", self.healed()))
            .plain(format!("!{capped}"))
    }

    fn hp_lines(&self, owner: String) -> Vec<Line> {
        let (hit, Some(change)) = (self.hit, self.hp_change()) else { return Vec::new() };
        if hit.absorbed == 0 {
            let max = if self.is_healing() && !owner.is_empty() {
                format!(" (max: {})", hit.health.max())
            } else {
                String::new()
            };
            return vec![Line::toned(Tone::Dim, format!("{owner}HP: {change}{max}"))];
        }
        let absorbed =
            format!("Temp HP absorbs {}: {} → {}", hit.absorbed, hit.temp_before, hit.temp_before - hit.absorbed);
        let rest = match hit.total - hit.absorbed {
            0 => format!("{owner}HP: {change}"),
            rest => format!("Remaining {rest} damage to HP: {change}"),
        };
        vec![Line::toned(Tone::Temp, absorbed), Line::toned(Tone::Dim, rest)]
    }

    fn note_lines(&self, note: &Note) -> Vec<Line> {
        let name = &self.name;
        let Note::Resisted { resistance, by, damage_type, from, to } = note else {
            let (label, text) = self.step(note);
            return vec![format!("{label}: {text}").into()];
        };
        let kind = damage_type.map_or("all damage".into(), |name| name.words());
        let heading = match resistance {
            Resistance::Immune => format!("{name} is IMMUNE to {kind}!"),
            Resistance::Resistant => format!("{name} has RESISTANCE to {kind}!"),
            Resistance::Vulnerable => format!("{name} is VULNERABLE to {kind}!"),
            _ if *to < 0 => format!("{name} ABSORBS {kind}!"),
            _ => format!("{name} takes {kind} ×{resistance}!"),
        };
        vec![
            Line::toned(Tone::Strong, heading).then(Tone::Dim, self.credit(by)),
            Line::from(format!("{from} → ")).then(Tone::Damage, format!("{} damage", typed(*to, *damage_type))),
        ]
    }

    /// `Alice → Goblin Chief`, or the target alone.
    pub fn parties(&self) -> String {
        self.source
            .as_ref()
            .filter(|_| self.hit.source.as_ref() != Some(&self.hit.target))
            .map_or(self.name.clone(), |source| format!("{source} → {}", self.name))
    }

    pub fn headline(&self) -> Line {
        let line = Line::from(self.parties());
        let mut line = match self.hp_change() {
            _ if self.masked => return line,
            _ if self.is_cancelled() => return line.then(Tone::Dim, " cancelled"),
            None if self.is_healing() => line.then(Tone::Healing, " healed"),
            Some(_) if self.is_healing() => line.then(Tone::Healing, format!(" +{} HP", self.healed())),
            _ => line.then(Tone::Damage, format!(" {}", self.amount())),
        };
        for (tag, word) in [
            (Tags::CRITICAL, "critical"),
            (Tags::BLOCKED, "blocked"),
            (Tags::GUARD_BROKEN, "guard broken"),
            (Tags::LAST_STAND, "last stand"),
        ] {
            line = line.then(
                Tone::Effect,
                if self.hit.tags.has(tag) && !self.is_healing() { format!(" {word}") } else { String::new() },
            );
        }
        line = line.then(
            Tone::Dim,
            self.hp_change()
                .map(|change| format!(" HP {change}"))
                .or(self.word().map(|word| format!(" {word}")))
                .unwrap_or_default(),
        );
        line.then(Tone::Strong, self.ending().map(|ending| format!(" {ending}")).unwrap_or_default())
    }

    /// What a hit would do, for a preview: `Resistant: 14 → 7 · HP 13 → 6`.
    pub fn forecast(&self) -> Line {
        let layers = self.notes().map(|note| match (note, self.step(note)) {
            (Note::Resisted { resistance: Resistance::Times(ratio), from, to, .. }, _) => {
                format!("×{ratio}: {from} → {to}")
            }
            (Note::Resisted { resistance, from, to, .. }, _) => {
                format!("{}: {from} → {to}", Id::new(&resistance.to_string()).title())
            }
            (_, (label, text)) => format!("{label}: {text}"),
        });
        let temp = (self.hit.absorbed > 0).then(|| format!("Temp HP absorbs {}", self.hit.absorbed));
        let result = if self.is_cancelled() {
            Some("Cancelled".into())
        } else {
            self.hp_change().map(|change| format!("HP {change}"))
        };
        let parts: Vec<_> =
            layers.chain(temp).chain(result).chain(self.hit.life.map(|life| life.to_string())).collect();
        Line::toned(Tone::Dim, parts.join(" · "))
    }

    /// The steps that the hit took, each with a label.
    pub fn steps(&self) -> Vec<(String, String)> {
        let hit = self.hit;
        let mut steps: Vec<(String, String)> = Vec::new();
        let mut add = |label: &str, text: String| steps.push((label.to_owned(), text));
        if self.masked {
            return steps;
        }
        if let Some(cause) = hit.trace.cause.as_ref().filter(|_| self.shows_cause) {
            add(if hit.tags.has(Tags::WEAPON) { "Weapon" } else { "Source" }, cause.to_string());
        }
        let what = if hit.tags.has(Tags::HEALING) { "Healing" } else { "Damage" };
        for roll in hit.trace.rolls.iter().filter(|_| self.shows_dice) {
            // What a modifier takes off is shown as it is, so that the lines add up.
            let amount = if roll.by.is_some() { roll.throw.total } else { roll.throw.total.max(0) };
            let total = typed(amount, roll.damage_type) + &self.credit(&roll.by);
            match (roll.throw.faces.is_empty(), roll.shown) {
                (true, None) => add(what, total),
                (true, Some(_)) => add(&format!("{what} Roll"), format!("{}{total}", working(roll, ""))),
                (false, _) => {
                    add(&format!("{what} Roll"), format!("{} = {}{total}", roll.throw.dice, working(roll, "")))
                }
            }
        }
        if hit.tags.has(Tags::CRITICAL) && !hit.tags.has(Tags::HEALING) {
            add("Critical", "Yes".into());
        }
        let is_late = |note: &&Note| {
            matches!(
                note,
                Note::LastStand { .. }
                    | Note::Survived { .. }
                    | Note::Massive
                    | Note::Fortitude { .. }
                    | Note::FailedDeathSaves(_)
            )
        };
        self.notes()
            .filter(|note| !is_late(note))
            .map(|note| self.step(note))
            .for_each(|(label, text)| add(&label, text));
        if self.is_cancelled() {
            add("Cancelled", "No damage and no reaction".into());
            return steps;
        }
        if !hit.tags.has(Tags::HEALING) {
            if !hit.trace.notes.iter().any(|note| matches!(note, Note::Resisted { .. })) {
                add("Resistance", "None".into());
            }
            add("Final Damage", hit.total.to_string());
        }
        if hit.absorbed > 0 && self.hp_change().is_some() {
            add("Temp HP Absorbed", hit.absorbed.to_string());
        }
        self.notes().filter(is_late).map(|note| self.step(note)).for_each(|(label, text)| add(&label, text));
        self.hp_change().into_iter().for_each(|change| add("HP Change", change));
        self.word().into_iter().for_each(|word| add("Health", word.into()));
        steps
    }

    /// `DAMAGE: Alice → Goblin Chief`.
    pub fn title(&self) -> String {
        let kind = if self.hit.tags.has(Tags::HEALING) { "HEALING" } else { "DAMAGE" };
        format!("{kind}: {}", self.parties())
    }

    /// The block that `log` prints.
    pub fn block(&self, number: u64) -> Vec<Line> {
        let reference = if self.is_amendable() { format!("  (hit #{number})") } else { String::new() };
        let heading = Line::toned(Tone::Strong, self.title()).then(Tone::Dim, reference);
        let steps = self.steps().into_iter().map(|(label, text)| format!("{label}: {text}").into());
        [heading].into_iter().chain(steps).chain(self.ending()).collect()
    }
}

/// `[4][6] + 3 = `, or nothing for a plain number.
fn working(roll: &RolledPart, gap: &str) -> String {
    match roll.shown {
        Some(shown) => format!(
            "[{shown}]{gap}{}{gap}{} = ",
            if roll.throw.total < shown { '-' } else { '+' },
            roll.throw.total.abs_diff(shown)
        ),
        None if roll.throw.faces.is_empty() => String::new(),
        None => format!("{} = ", faces(&roll.throw, gap)),
    }
}

fn layer(by: Layer) -> String {
    match by {
        Layer::Multiplier(ratio) => format!("Multiplier ×{ratio}"),
        Layer::Critical(ratio) => format!("Critical ×{ratio}"),
        Layer::Save => "Halved by the save".into(),
        Layer::Invulnerable => "Invulnerable".into(),
        Layer::Block => "Block".into(),
        Layer::Defense => "Defense".into(),
        Layer::Armor => "Armor".into(),
        Layer::Scale(ratio) => format!("Scale ×{ratio}"),
        Layer::Late(Amendment::Negate) => "Negated".into(),
        Layer::Late(_) => "Halved".into(),
    }
}

fn step(note: &Note) -> (String, String) {
    match note {
        Note::Changed { by, from, to } | Note::Guarded { by, from, to, stamina: 0 } => {
            (layer(*by), format!("{from} → {to}"))
        }
        Note::Guarded { by, from, to, stamina } => (layer(*by), format!("{from} → {to} for {stamina} stamina")),
        Note::GuardBroke { by, needed } => (layer(*by), format!("fails for lack of {needed} stamina")),
        Note::Broke(item) => ("Wear".into(), format!("the {item} breaks")),
        Note::Warded { name, damage_type, from, to } => {
            (name.clone(), format!("{from} → {}", typed(*to, *damage_type)))
        }
        Note::Reflected { damage_type, amount } => ("Reflected".into(), typed(*amount, *damage_type)),
        Note::Resisted { resistance, damage_type, from, to, .. } => {
            let how = if matches!(resistance, Resistance::Times(_)) {
                format!("×{resistance}")
            } else {
                resistance.to_string().to_uppercase()
            };
            ("Resistance".into(), format!("{how}, {from} → {}", typed(*to, *damage_type)))
        }
        Note::LastStand { charges } => {
            ("Last stand".into(), format!("survives, with {} left", count(*charges, "charge")))
        }
        Note::Massive => ("Massive damage".into(), "instant death".into()),
        Note::Fortitude { roll, dc } => (
            "Undead Fortitude".into(),
            format!("{} against DC {dc}, {}", d20(roll), if roll.total >= *dc { "stays at 1 HP" } else { "fails" }),
        ),
        Note::FailedDeathSaves(saves) => ("Death saves".into(), format!("{} of 3 failed", saves.failures)),
        Note::Survived { by, hp } => (by.clone(), format!("stays at {hp} HP")),
        Note::Modified { by, stat, adjustment: change } => {
            (by.clone(), format!("{} {}", stat.word().replace('_', " "), adjustment(*change)))
        }
        Note::Lucky(by) => (by.clone(), "low dice are thrown again or raised".into()),
        Note::Exploded(by) => (by.clone(), "a highest face brings another die".into()),
        Note::ThrownTwice { by, dropped } => (by.clone(), format!("thrown twice, and {dropped} is dropped")),
        Note::Ignored { was_immune, damage_type } => {
            let to = damage_type.map_or("all damage".into(), |name| name.words());
            (if *was_immune { "Immunity" } else { "Resistance" }.into(), format!("ignored for {to}"))
        }
        Note::LeftOut { by, amount } => (by.clone(), format!("{amount} is left out, since no total was given for it")),
        Note::Altered { reason, from, to } => (reason.clone(), format!("{from} → {to}")),
        Note::Custom(text) => {
            text.split_once(": ").map_or(("Note".into(), text.clone()), |(label, text)| (label.into(), text.into()))
        }
    }
}
