//! An actor's weapon or feature, in a stat block's words.

use super::{actor::Actor, enrichers};
use crate::{
    data::{
        import::{
            block::{Feature, Section, StatBlock},
            record::Record,
            text::{group, in_feet, pattern},
            wording::{self, Attack, ability_name},
        },
        schema::Ability,
    },
    dice::Dice,
};

pub struct Item<'a> {
    actor: &'a Actor<'a>,
    record: Record<'a>,
    system: Record<'a>,
    /// An item of the old kind is its own one activity.
    activities: Vec<Record<'a>>,
}

impl<'a> Item<'a> {
    pub fn new(actor: &'a Actor<'a>, record: Record<'a>, system: Record<'a>) -> Self {
        let mut activities: Vec<_> = system.entries("activities").into_iter().map(|(_, one)| one).collect();
        activities.sort_by_key(|one| (one.text("type") != "attack", one.int("sort")));
        if activities.is_empty() {
            activities.push(system);
        }
        Self { actor, record, system, activities }
    }

    /// `plainly` leaves out the description, which for a character's weapon tells what such weapons are like.
    pub fn feature(&self, block: &mut StatBlock, plainly: bool) -> Feature {
        let (name, main) = (self.record.as_text(), self.activities[0]);
        let section = match main.text_at("activation.type").as_str() {
            "bonus" => Section::BonusActions,
            "reaction" | "reactiondamage" | "reactionmanual" => Section::Reactions,
            "legendary" | "mythic" => Section::Legendary,
            "lair" => Section::Lair,
            "action" | "attack" => Section::Actions,
            _ if self.record.text("type") == "weapon" => Section::Actions,
            _ => Section::Traits,
        };
        let mut unread = Vec::new();
        let source = if plainly { String::new() } else { self.system.text_at("description.value") };
        let text = enrichers::plain_text(&source, |command, words| {
            let answer = self.answer(command, words);
            unread.extend(answer.is_none().then(|| format!("{command} {}", words.join(" "))));
            answer
        });
        let mut feature = Feature::new(section, &name, text);
        let damage = self.damage(main).unwrap_or_else(|formula| {
            unread.push(formula);
            Vec::new()
        });
        match self.attack(main) {
            Some(attack) if !damage.is_empty() || feature.text.contains("Hit:") => {
                feature.text = format!("{}. Hit: {}", attack.words(), self.on_a_hit(block, &feature, &damage));
            }
            _ => feature.fallback = self.save(main, &damage).unwrap_or_default(),
        }
        if !unread.is_empty() {
            block.warnings.push(format!("{name}: Foundry's '{}' was not worked out", unread.join("', '")));
        }
        if self.has("mgc") {
            block.magical.push(name);
        }
        self.limit(&mut feature, main);
        feature
    }

    /// The description has the riders, and the item has the dice that Foundry rolls.
    fn on_a_hit(&self, block: &mut StatBlock, feature: &Feature, damage: &[(Dice, String)]) -> String {
        let own = format!("{}.", wording::damage(damage));
        let Some((_, told)) = feature.text.split_once("Hit:") else {
            let rest = pattern!(r"(?i)the [^.]* attacks with [^.]*\.|^[^.]* to hit, .*one target\.")
                .replace_all(&feature.text, "");
            return format!("{own} {}", rest.trim()).trim().to_owned();
        };
        let Some((dice, _)) = damage.first() else { return told.trim().to_owned() };
        let first = pattern!("<dice>").find(told).or_else(|| pattern!("[0-9]+").find(told));
        if first.and_then(|first| first.as_str().parse().ok()).as_ref() == Some(dice) || dice.is_flat() {
            return told.trim().to_owned();
        }
        block
            .warnings
            .push(format!("{}: its description has other damage than it rolls, and the roll is used", feature.title));
        let riders = told.split_once(". ").map_or("", |(_, riders)| riders);
        format!("{own} {riders}").trim().to_owned()
    }

    fn limit(&self, feature: &mut Feature, main: Record) {
        let recovery = [self.system, main]
            .into_iter()
            .find_map(|owner| Some((owner, *owner.at("uses.recovery")?.as_items().first()?)));
        let (owner, period) =
            recovery.map_or((self.system, self.system.text_at("uses.per")), |(owner, it)| (owner, it.text("period")));
        let count = self.actor.whole(&owner.text_at("uses.max"), 0).filter(|count| *count > 0);
        let face = recovery
            .filter(|_| period == "recharge")
            .map_or(self.system.text_at("recharge.value"), |(_, it)| it.text("formula"));
        match (count, period.as_str()) {
            _ if !matches!(face.as_str(), "" | "0") => feature.limit(&format!("Recharge {face}")),
            (Some(count), "sr") => feature.limit(&format!("{count}/Short Rest")),
            (Some(count), "lr" | "day" | "dawn" | "dusk") => feature.limit(&format!("{count}/Day")),
            _ => {}
        }
        let cost = main.get("activation").and_then(|it| it.int("value").or(it.int("cost")));
        if let Some(cost) = cost.filter(|cost| *cost > 1 && feature.section == Section::Legendary) {
            feature.limit(&format!("Costs {cost} Actions"));
        }
        if main.text_at("activation.type") == "mythic" {
            feature.is_mythic = true;
        }
    }

    /// A list of properties, or in older files a table of them.
    fn has(&self, property: &str) -> bool {
        self.system.text("properties").split(", ").any(|own| own == property)
    }

    fn is_ranged(&self, activity: Record) -> bool {
        match (activity.text("actionType").as_str(), activity.text_at("attack.type.value").as_str()) {
            ("rwak" | "rsak", _) | (_, "ranged") => true,
            ("", "") => self.system.text_at("type.value").ends_with('R'),
            _ => false,
        }
    }

    fn is_spell(activity: Record) -> bool {
        activity.text("actionType").ends_with("sak") || activity.text_at("attack.type.classification") == "spell"
    }

    fn modifier(&self, activity: Record) -> i32 {
        let of = |ability: Ability| self.actor.modifiers[ability as usize];
        let stated =
            activity.at("attack.ability").or_else(|| activity.get("ability")).map(Record::as_text).unwrap_or_default();
        let either =
            self.has("fin") || (self.system.text_at("type.value") == "natural" && activity.get("attack").is_some());
        match stated.parse() {
            Ok(ability) => of(ability),
            Err(_) if stated == "none" => 0,
            Err(_) if stated == "spellcasting" || Self::is_spell(activity) => self.actor.casting.map_or(0, of),
            Err(_) if either => of(Ability::Str).max(of(Ability::Dex)),
            Err(_) => of(if self.is_ranged(activity) { Ability::Dex } else { Ability::Str }),
        }
    }

    fn attack(&self, activity: Record) -> Option<Attack> {
        if activity.text("type") != "attack" && !activity.text("actionType").ends_with("ak") {
            return None;
        }
        let modifier = self.modifier(activity);
        let extra = activity.at("attack.bonus").or_else(|| activity.get("attackBonus")).map(Record::as_text);
        let extra = self.actor.whole(&extra.unwrap_or_default(), modifier)?;
        let is_trained = !matches!(self.system.text("proficient").as_str(), "0" | "false");
        let usual = modifier + i32::from(is_trained) * self.actor.proficiency + self.magic();
        let range = if activity.text_at("range.override") == "true" { activity } else { self.system }.get("range");
        let feet = |field: &str| {
            let far = format!("{} {}", range?.get(field)?.as_text(), range?.text("units"));
            pattern!("^[0-9]{1,5}").find(&in_feet(&far))?.as_str().parse().ok().filter(|feet| *feet > 0)
        };
        let (is_ranged, flies) =
            (self.is_ranged(activity), self.is_ranged(activity) || self.has("thr") || feet("long").is_some());
        let reach = feet("reach").or(feet("value").filter(|_| !flies)).unwrap_or(if self.has("rch") { 10 } else { 5 });
        Some(Attack {
            bonus: extra + if activity.text_at("attack.flat") == "true" { 0 } else { usual },
            is_spell: Self::is_spell(activity),
            reach: (!is_ranged).then_some(reach),
            range: feet("value").filter(|_| flies).map(|normal| (normal, feet("long"))),
        })
    }

    fn magic(&self) -> i32 {
        self.system.int("magicalBonus").unwrap_or(0)
    }

    /// Fails with the formula that could not be worked out.
    fn damage(&self, activity: Record) -> Result<Vec<(Dice, String)>, String> {
        let modifier = self.modifier(activity);
        let part = |part: Record, added: i32| {
            let (formula, kind) = match &part.as_items()[..] {
                [formula, kind] => (formula.as_text(), kind.as_text()),
                _ if part.text_at("custom.enabled") == "true" => (part.text_at("custom.formula"), part.text("types")),
                _ => {
                    let dice = part.int("denomination").map(|die| format!("{}d{die}", part.int("number").unwrap_or(1)));
                    let terms = [dice.unwrap_or_default(), part.text("bonus")];
                    (
                        terms.into_iter().filter(|term| !term.is_empty()).collect::<Vec<_>>().join("+"),
                        part.text("types"),
                    )
                }
            };
            // A weapon's own dice get the modifier, unless they name it or are a flat number.
            let added = if formula.contains("@mod") || !formula.contains('d') { 0 } else { added };
            let dice = self.actor.formula(&formula, modifier).ok_or(formula)?;
            Ok((dice.plus(added.into()), kind.split(',').next().unwrap_or_default().to_owned()))
        };
        let with_base = activity.text("type") == "attack" && activity.text_at("damage.includeBase") != "false";
        let base = self.system.at("damage.base").filter(|_| with_base).map(|base| part(base, modifier));
        let others = activity.at("damage.parts").map(Record::as_items).unwrap_or_default();
        let mut parts: Vec<_> =
            base.into_iter().chain(others.into_iter().map(|one| part(one, 0))).collect::<Result<_, String>>()?;
        parts.retain(|(dice, _)| *dice != Dice::flat(0));
        if let Some((dice, _)) = parts.first_mut() {
            *dice = dice.clone().plus(self.magic().into());
        }
        Ok(parts)
    }

    fn dc(&self, activity: Record) -> Option<i32> {
        let save = activity.get("save")?;
        let from = |ability: Ability| 8 + self.actor.proficiency + self.actor.modifiers[ability as usize];
        match save
            .at("dc.calculation")
            .or_else(|| save.get("scaling"))
            .map(Record::as_text)
            .unwrap_or_default()
            .as_str()
        {
            "" | "flat" => {
                save.int("dc").or_else(|| self.actor.whole(&save.text_at("dc.formula"), 0)).filter(|dc| *dc > 0)
            }
            "spell" | "spellcasting" => self.actor.casting.map(from),
            ability => ability.parse().ok().map(from),
        }
    }

    /// For an item whose description does not tell what its save is for.
    fn save(&self, activity: Record, damage: &[(Dice, String)]) -> Option<String> {
        let (ability, dc) = (ability_name(&activity.text_at("save.ability"))?, self.dc(activity)?);
        let area = activity.at("target.template").or_else(|| activity.get("target"));
        let area = area.map(|area| (area.first_text(&["size", "value"]), area.text("type"))).unwrap_or_default();
        let who = match (area, activity.get("range").and_then(|range| range.int("value"))) {
            ((size, shape), _) if shape == "sphere" => format!("each creature in a {size}-foot-radius sphere"),
            ((size, shape), _) if shape == "radius" => format!("each creature within {size} feet"),
            ((size, shape), _) if matches!(shape.as_str(), "cone" | "line" | "cube") => {
                format!("each creature in a {size}-foot {shape}")
            }
            (_, range) => format!("one creature within {} feet", range.unwrap_or(5)),
        };
        let half = if activity.text_at("damage.onSave") == "none" { "" } else { " Success: Half damage." };
        (!damage.is_empty())
            .then(|| format!("{ability} Saving Throw: DC {dc}, {who}. Failure: {}.{half}", wording::damage(damage)))
    }

    /// What an enricher in the description stands for.
    fn answer(&self, command: &str, words: &[&str]) -> Option<String> {
        let option = |key: &str| words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        let named = option("activity").and_then(|id| self.system.get("activities")?.get(id));
        let having = |path: &str| named.or_else(|| self.activities.iter().copied().find(|one| one.at(path).is_some()));
        let is_long = words.contains(&"extended") || option("format") == Some("extended");
        let formula = words.iter().map(|word| word.trim_start_matches("formula="));
        let formula: String = formula.filter(|word| pattern!(r"^(?:[0-9@+-]|d[0-9])").is_match(word)).collect();
        match command {
            "/attack" => self
                .attack(named.unwrap_or(self.activities[0]))
                .map(|it| if is_long { it.words() } else { format!("{:+}", it.bonus) }),
            "/damage" | "/heal" | "/healing" => {
                let is_type =
                    |word: &&&str| word.chars().all(char::is_alphabetic) && !matches!(**word, "average" | "extended");
                let kind = option("type").or(words.iter().find(is_type).copied()).filter(|_| command == "/damage");
                let parts = if formula.is_empty() {
                    self.damage(having("damage")?).ok().filter(|parts| !parts.is_empty())?
                } else {
                    vec![(
                        self.actor.formula(&formula, self.modifier(self.activities[0]))?,
                        kind.unwrap_or_default().to_owned(),
                    )]
                };
                let said = wording::damage(&parts);
                Some(if is_long { format!("Hit: {said}") } else { said.trim_end_matches(" damage").to_owned() })
            }
            "/r" | "/roll" | "/gmr" | "/br" => self.actor.formula(&formula, 0).map(|dice| dice.to_string()),
            "/save" | "/check" | "/skill" => {
                let activity = having("save");
                let dc = option("dc").or(Some(&*formula)).and_then(|dc| self.actor.whole(dc, 0)).filter(|dc| *dc > 0);
                let stated =
                    option("ability").into_iter().chain(words.iter().copied().filter(|word| !word.contains('=')));
                let ability = stated
                    .filter_map(ability_name)
                    .next()
                    .or_else(|| ability_name(&activity?.text_at("save.ability")))?;
                let noun = match (command, words.contains(&"long") || option("format") == Some("long")) {
                    (_, false) => "",
                    ("/save", true) => " saving throw",
                    _ => " check",
                };
                Some(format!("DC {} {ability}{noun}", dc.or_else(|| self.dc(activity?))?))
            }
            "/item" => {
                let name = words.iter().copied().filter(|word| !word.contains('=')).collect::<Vec<_>>().join(" ");
                let Some((_, id)) = name.rsplit_once('.') else { return Some(name) };
                self.actor.items.iter().find(|(item, _)| item.text("_id") == id).map(|(item, _)| item.as_text())
            }
            "lookup" => {
                let found = self.look_up(words.iter().find_map(|word| word.strip_prefix('@'))?, named)?;
                Some(if words.contains(&"lowercase") { found.to_lowercase() } else { found })
            }
            _ => None,
        }
    }

    fn look_up(&self, path: &str, named: Option<Record>) -> Option<String> {
        let casting = || Some(self.actor.proficiency + self.actor.modifiers[self.actor.casting? as usize]);
        let ability = pattern!(r"^abilities\.([a-z]{3})\.dc$")
            .captures(path)
            .and_then(|it| group(&it, 1).parse::<Ability>().ok());
        match (path, ability) {
            (_, Some(ability)) => {
                Some((8 + self.actor.proficiency + self.actor.modifiers[ability as usize]).to_string())
            }
            ("name", _) => Some(self.actor.record.as_text()),
            ("item.name", _) => Some(self.record.as_text()),
            ("save.dc.value", _) => {
                named.into_iter().chain(self.activities.clone()).find_map(|one| self.dc(one)).map(|dc| dc.to_string())
            }
            ("attributes.spell.dc" | "attributes.spelldc", _) => Some((8 + casting()?).to_string()),
            ("attributes.spell.attack", _) => Some(casting()?.to_string()),
            _ => {
                let mut owners = named.into_iter().chain([self.activities[0], self.system, self.actor.system]);
                let found = owners.find_map(|owner| owner.at(path.trim_start_matches("item.")));
                found.map(Record::as_text).or_else(|| self.actor.whole(&format!("@{path}"), 0).map(|it| it.to_string()))
            }
        }
    }
}
