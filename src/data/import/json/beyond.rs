//! A character from D&D Beyond. Its file holds choices and modifiers, so the sheet's totals are worked out here.

use crate::{
    data::{
        import::{
            block::{Feature, Section, StatBlock},
            character::{full_caster_slots, take_classes},
            record::Record,
            text::slug,
            wording::{self, Attack, SENSES, SKILLS, SPEEDS, SpellList, distances},
        },
        load::builtin,
        schema::{Ability, Kind, Resistance, Size, proficiency_at},
    },
    dice::Dice,
};

pub fn is_creature(record: Record) -> bool {
    record.get("baseHitPoints").is_some()
}

struct Sheet<'a> {
    record: Record<'a>,
    /// Those that hold now: of features that it has reached, and of items that it wears.
    modifiers: Vec<Record<'a>>,
    level: i32,
}

impl<'a> Sheet<'a> {
    fn of(record: Record<'a>) -> Self {
        let classes = record.items("classes");
        let holds = |modifier: &Record| {
            let Some((class, feature)) = feature_of(&classes, *modifier) else { return true };
            let first_only = modifier.text("availableToMulticlass") == "false";
            feature.int("requiredLevel") <= class.int("level") && (!first_only || class.flag("isStartingClass"))
        };
        let listed = |source: &str| record.get("modifiers").map(|all| all.items(source)).unwrap_or_default();
        // A 2024 background raises the scores in place of the species.
        let from_background = record.text_at("background.definition.grantedFeats").contains("Ability Score");
        let mut modifiers = listed("race");
        modifiers.retain(|modifier| !(from_background && modifier.text("subType").ends_with("-score")));
        modifiers.extend(["background", "feat", "condition"].into_iter().flat_map(listed));
        modifiers.extend(listed("class").into_iter().filter(holds));
        let worn = record.items("inventory").into_iter().filter(|item| is_worn(*item));
        let gear = worn.filter_map(|item| item.get("definition")).filter(|item| item.text("filterType") != "Weapon");
        modifiers.extend(gear.flat_map(|item| item.items("grantedModifiers")));
        let level = classes.iter().take(30).filter_map(|class| class.int("level")).sum::<i32>().clamp(1, 30);
        Self { record, modifiers, level }
    }

    fn all(&self, kind: &'a str, of: &str) -> impl Iterator<Item = Record<'a>> {
        self.modifiers.iter().copied().filter(move |one| one.text("type") == kind && one.text("subType") == of)
    }

    /// The sum of the bonuses that have no proviso.
    fn bonus(&self, of: &str) -> i32 {
        let always = |one: &Record| one.text("restriction").is_empty() || of.ends_with("-score");
        self.all("bonus", of).filter(always).take(100).map(value).sum()
    }

    fn has(&self, kind: &'a str, of: &str) -> bool {
        self.all(kind, of).next().is_some()
    }

    /// What the player typed over the sheet's own numbers.
    fn typed(&self, kind: i32) -> impl Iterator<Item = Record<'a>> {
        self.record.items("characterValues").into_iter().filter(move |one| one.int("typeId") == Some(kind)).take(100)
    }

    fn score(&self, ability: Ability) -> Option<i32> {
        let id = ability as i32 + 1;
        let listed = |field| self.record.items(field).into_iter().find(|one| one.int("id") == Some(id))?.int("value");
        let name = format!("{}-score", Ability::IN_FULL[ability as usize]);
        let raised = self.all("bonus", "ability-score-maximum").filter(|one| one.int("statId") == Some(id));
        let most = 20 + raised.take(100).map(value).sum::<i32>();
        let own = listed("stats").map(|base| (base + self.bonus(&name)).min(most.max(base)));
        let own = own.map(|own| own + listed("bonusStats").unwrap_or(0));
        listed("overrideStats").filter(|score| *score > 0).or(own.max(self.all("set", &name).map(value).max()))
    }

    fn proficiency(&self) -> i32 {
        proficiency_at(self.level.unsigned_abs())
    }
}

fn value(modifier: Record) -> i32 {
    modifier.int("value").or(modifier.int("fixedValue")).unwrap_or(0)
}

fn ability_of(id: Option<i32>) -> Option<Ability> {
    Ability::ALL.get(usize::try_from(id? - 1).ok()?).copied()
}

/// The class and the feature that a modifier comes from.
fn feature_of<'a>(classes: &[Record<'a>], modifier: Record) -> Option<(Record<'a>, Record<'a>)> {
    let id = modifier.text("componentId");
    classes.iter().find_map(|class| {
        let mut features = class.items("classFeatures").into_iter().filter_map(|feature| feature.get("definition"));
        features.find(|feature| !id.is_empty() && feature.text("id") == id).map(|feature| (*class, feature))
    })
}

fn is_worn(item: Record) -> bool {
    let is = |path| item.text_at(path) == "true";
    (is("equipped") || !(is("definition.canEquip") || is("definition.isConsumable")))
        && (is("isAttuned") || !is("definition.canAttune"))
}

pub fn read(mut block: StatBlock, record: Record) -> Result<StatBlock, String> {
    let sheet = Sheet::of(record);
    let classes = record.items("classes");
    (block.creature.kind, block.creature.full_sheet, block.lists_spells) = (Kind::Player, true, true);
    block.scores = std::array::from_fn(|index| sheet.score(Ability::ALL[index]));
    let mut levels = classes.clone();
    levels.sort_by_key(|class| !class.flag("isStartingClass"));
    let levels =
        levels.iter().map(|class| (class.text_at("definition.name"), class.int("level").map(i32::unsigned_abs)));
    take_classes(&mut block, levels.collect());
    block.note("Species", &record.text_at("race.fullName"));
    classes.iter().for_each(|class| block.note("Subclass", &class.text_at("subclassDefinition.name")));
    block.creature.creature_type = Some(slug("humanoid"));
    if record.text_at("race.sizeId") == "3" || record.text_at("race.size") == "Small" {
        block.creature.size = Size::Small;
    }
    read_health(&mut block, &sheet, &classes)?;
    read_armor(&mut block, &sheet);
    read_bonuses(&mut block, &sheet);
    for (kind, is) in [
        ("vulnerability", Resistance::Vulnerable),
        ("resistance", Resistance::Resistant),
        ("immunity", Resistance::Immune),
    ] {
        for one in sheet.modifiers.iter().filter(|one| one.text("type") == kind) {
            let (what, proviso) = (one.text("subType").replace('-', " "), one.text("restriction"));
            if proviso.is_empty() {
                block.damage_lines.push((is, what));
            } else {
                block.not_understood(kind, &format!("{what}, {proviso}"));
            }
        }
    }
    read_weapons(&mut block, &sheet);
    read_spells(&mut block, &sheet, &classes);
    let reached = classes.iter().flat_map(|class| {
        let features = class.items("classFeatures").into_iter().filter_map(|feature| feature.get("definition"));
        features.filter(|feature| feature.int("requiredLevel") <= class.int("level"))
    });
    let others = ["race.racialTraits", "feats", "options.class"].into_iter().filter_map(|path| record.at(path));
    let others = others.flat_map(Record::as_items).filter_map(|feature| feature.get("definition"));
    block.named_features = reached.chain(others).filter(|one| !one.flag("hideInSheet")).map(Record::as_text).collect();
    if !record.items("conditions").is_empty() {
        block.warnings.push("the conditions that it has now are left out".into());
    }
    Ok(block)
}

fn read_health(block: &mut StatBlock, sheet: &Sheet, classes: &[Record]) -> Result<(), String> {
    let record = sheet.record;
    let per_level = sheet.all("bonus", "hit-points-per-level").take(100).map(|one| {
        let levels = feature_of(classes, one).and_then(|(class, _)| class.int("level")).unwrap_or(sheet.level);
        i64::from(value(one)) * i64::from(levels)
    });
    let added = block.modifier(Ability::Con) * sheet.level + sheet.bonus("hit-points");
    let base = i64::from(record.number::<i32>("baseHitPoints")?.unwrap_or(0));
    let own = base + i64::from(added + record.int("bonusHitPoints").unwrap_or(0)) + per_level.sum::<i64>();
    let max = record.int("overrideHitPoints").filter(|hp| *hp > 0).map_or(own, i64::from);
    block.creature.max_hp = Some(max);
    block.current_hp = Some((max - i64::from(record.int("removedHitPoints").unwrap_or(0))).max(0));
    block.set_temp_hp(record.int("temporaryHitPoints"));
    Ok(())
}

fn read_armor(block: &mut StatBlock, sheet: &Sheet) {
    let worn = sheet.record.items("inventory").into_iter().filter(|item| item.flag("equipped"));
    let worn: Vec<_> =
        worn.filter_map(|item| item.get("definition")).filter(|item| item.text("filterType") == "Armor").collect();
    let dex = block.modifier(Ability::Dex);
    let medium = sheet.all("set", "ac-max-dex-armored-modifier").map(value).max().unwrap_or(2);
    let suit = |item: &Record| match (item.int("armorTypeId")?, item.int("armorClass")?) {
        (1, ac) => Some(ac + dex),
        (2, ac) => Some(ac + dex.min(medium)),
        (3, ac) => Some(ac),
        _ => None,
    };
    let shield =
        worn.iter().filter(|item| item.int("armorTypeId") == Some(4)).filter_map(|item| item.int("armorClass"));
    let body = match worn.iter().filter_map(suit).max() {
        Some(ac) => ac + sheet.bonus("armored-armor-class"),
        None => {
            let dex = sheet.all("set", "ac-max-dex-modifier").map(value).fold(dex, i32::min);
            let trained = |one: Record| value(one) + ability_of(one.int("statId")).map_or(0, |it| block.modifier(it));
            let trained = sheet.all("set", "unarmored-armor-class").map(trained).fold(0, i32::max);
            10 + dex + trained + sheet.bonus("unarmored-armor-class")
        }
    };
    let typed: i32 = sheet.typed(2).chain(sheet.typed(3)).map(value).sum();
    let own = body + shield.max().unwrap_or(0) + sheet.bonus("armor-class") + typed;
    block.creature.ac = Some(sheet.typed(1).find_map(|one| one.int("value")).unwrap_or(own));
    block.note("Armor", &worn.iter().map(|item| item.as_text()).collect::<Vec<_>>().join(", "));

    let unarmored = if worn.is_empty() { sheet.bonus("unarmored-movement") } else { 0 };
    let speed = |kind: &str| {
        let own = sheet.record.at("race.weightSpeeds.normal").and_then(|speeds| speeds.int(kind));
        let added = if kind == "walk" { sheet.bonus("speed") + sheet.bonus("speed-walking") + unarmored } else { 0 };
        own.map(|own| (own + added).to_string()).unwrap_or_default()
    };
    block.read_speed(&distances(SPEEDS, "ft.", speed));
}

/// Saves, skills, senses and initiative.
fn read_bonuses(block: &mut StatBlock, sheet: &Sheet) {
    for (ability, name) in Ability::ALL.iter().zip(Ability::IN_FULL) {
        let name = format!("{name}-saving-throws");
        let trained = i32::from(sheet.has("proficiency", &name)) * sheet.proficiency();
        let bonus = block.modifier(*ability) + trained + sheet.bonus(&name) + sheet.bonus("saving-throws");
        block.saves.insert(*ability, bonus);
    }
    let skill = |(name, ability): &(&str, Ability)| {
        let key = name.to_lowercase().replace(' ', "-");
        let times = if sheet.has("expertise", &key) { 2 } else { i32::from(sheet.has("proficiency", &key)) };
        let bonus = block.modifier(*ability) + times * sheet.proficiency() + sheet.bonus(&key);
        (times > 0).then(|| format!("{name} {bonus:+}"))
    };
    block.read_skills(&SKILLS.iter().filter_map(skill).collect::<Vec<_>>().join(", "));
    let sense = |sense: &str| sheet.all("set-base", sense).chain(sheet.all("sense", sense)).map(value).max();
    block.read_senses(&distances(SENSES, "ft.", |name| sense(name).unwrap_or(0).to_string()));
    block.initiative = Some(block.modifier(Ability::Dex) + sheet.bonus("initiative"));
    if sheet.has("advantage", "initiative") {
        block.read_initiative_roll("advantage");
    }
}

fn read_weapons(block: &mut StatBlock, sheet: &Sheet) {
    let mut items = sheet.record.items("inventory");
    items.sort_by_key(|item| !item.flag("equipped"));
    for (item, weapon) in items.iter().filter_map(|item| Some((*item, item.get("definition")?))) {
        let name = weapon.as_text();
        if weapon.text("filterType") != "Weapon" || block.features.iter().any(|known| known.title == name) {
            continue;
        }
        let Ok(dice) =
            weapon.get("damage").map_or(weapon.text("fixedDamage"), |dice| dice.text("diceString")).parse::<Dice>()
        else {
            block.not_understood("Weapon", &name);
            continue;
        };
        let has = |property: &str| weapon.items("properties").iter().any(|own| own.as_text() == property);
        let [str, dex] = [Ability::Str, Ability::Dex].map(|ability| block.modifier(ability));
        let is_ranged = weapon.int("attackType") == Some(2);
        let modifier = if has("Finesse") {
            str.max(dex)
        } else if is_ranged {
            dex
        } else {
            str
        };
        let group = if weapon.int("categoryId") == Some(1) { "simple-weapons" } else { "martial-weapons" };
        let own = slug(&weapon.text("type")).as_str().replace('_', "-");
        let trained =
            i32::from(sheet.has("proficiency", group) || sheet.has("proficiency", &own)) * sheet.proficiency();
        let is_awake = item.flag("isAttuned") || !weapon.flag("canAttune");
        let granted = weapon.items("grantedModifiers").into_iter().filter(|_| is_awake).take(100);
        let (magic, more): (Vec<_>, Vec<_>) = granted.partition(|one| one.text("subType") == "magic");
        let magic: i32 = magic.into_iter().map(value).sum();
        let range = weapon.int("range").filter(|_| is_ranged || has("Thrown"));
        let attack = Attack {
            bonus: modifier + trained + magic,
            is_spell: false,
            reach: (!is_ranged).then_some(if has("Reach") { 10 } else { 5 }),
            range: range.map(|normal| (normal, weapon.int("longRange"))),
        };
        let hit = wording::damage(&[(dice.plus((modifier + magic).into()), weapon.text("damageType").to_lowercase())]);
        block.features.push(Feature::new(Section::Actions, &name, format!("{}. Hit: {hit}.", attack.words())));
        if weapon.flag("magic") {
            block.magical.push(name.clone());
        }
        if !more.is_empty() {
            block.warnings.push(format!("{name}: its magic beyond a bonus to hit and damage is left to the GM"));
        }
    }
}

fn read_spells(block: &mut StatBlock, sheet: &Sheet, classes: &[Record]) {
    let mut list = SpellList::default();
    let level = |spell: Record| spell.get("definition").and_then(|it| it.int("level")).map(i32::unsigned_abs);
    for book in sheet.record.items("classSpells") {
        let class = classes.iter().find(|class| class.text("id") == book.text("characterClassId"));
        let prepares = class.is_some_and(|class| class.at("definition.spellPrepareType").is_some());
        for spell in book.items("spells") {
            if !prepares || level(spell) == Some(0) || spell.flag("prepared") || spell.flag("alwaysPrepared") {
                list.add(&spell.text("definition"), level(spell));
            }
        }
    }
    for spell in sheet.record.entries("spells").into_iter().flat_map(|(_, spells)| spells.as_items()) {
        match spell.get("limitedUse").and_then(|uses| uses.int("maxUses")) {
            _ if spell.flag("usesSpellSlot") || level(spell) == Some(0) => {
                list.add(&spell.text("definition"), level(spell))
            }
            uses => list.add_innate(&spell.text("definition"), uses.map_or(0, |uses| uses.unsigned_abs().max(1))),
        }
    }
    let ability = |class: &Record| {
        let id = |field| class.get(field).and_then(|it| it.int("spellCastingAbilityId"));
        ability_of(id("definition").or(id("subclassDefinition")))
    };
    let casters: Vec<_> = classes.iter().filter(|class| ability(class).is_some()).take(30).collect();
    let rules = |class: &Record<'_>, field: &str| class.text_at(&format!("definition.spellRules.{field}"));
    list.slots = match casters[..] {
        [class] => {
            let table = class.at("definition.spellRules.levelSpellSlots").map(Record::as_items).unwrap_or_default();
            let row = table.get(class.int("level").unwrap_or(0).unsigned_abs() as usize).map(|row| row.as_items());
            row.unwrap_or_default().iter().map(|slots| slots.as_text().parse().unwrap_or(0)).collect()
        }
        _ => {
            let share = |class: &&Record| {
                let divisor = rules(class, "multiClassSpellSlotDivisor").parse().unwrap_or(1);
                class.int("level").unwrap_or(0).unsigned_abs().checked_div(divisor).unwrap_or(0)
            };
            full_caster_slots(casters.iter().map(share).sum(), builtin())
        }
    };
    let opening =
        casters.iter().max_by_key(|class| class.int("level")).and_then(|class| ability(class)).map(|ability| {
            let base = block.modifier(ability) + sheet.proficiency();
            wording::casting(ability, 8 + base + sheet.bonus("spell-save-dc"), base + sheet.bonus("spell-attacks"))
        });
    list.give_to(block, &opening.unwrap_or_default());
}
