//! What Foundry works out when it opens an actor: formulas, AC and hit points.

use crate::{
    data::{
        import::{
            block::StatBlock,
            record::Record,
            text::{excerpt, group, pattern},
        },
        schema::{Ability, Kind, proficiency_at},
    },
    dice::Dice,
};

pub struct Actor<'a> {
    pub record: Record<'a>,
    pub system: Record<'a>,
    /// Each with its own `system`.
    pub items: &'a [(Record<'a>, Record<'a>)],
    pub modifiers: [i32; 6],
    pub proficiency: i32,
    pub casting: Option<Ability>,
}

impl<'a> Actor<'a> {
    pub fn new(
        block: &StatBlock,
        record: Record<'a>,
        system: Record<'a>,
        items: &'a [(Record<'a>, Record<'a>)],
    ) -> Self {
        let level = block.creature.level.or(block.creature.cr.map(|cr| cr.whole())).unwrap_or(1);
        let of_class = || items.iter().find_map(|(_, data)| data.text_at("spellcasting.ability").parse().ok());
        Self {
            record,
            system,
            items,
            modifiers: std::array::from_fn(|index| block.modifier(Ability::ALL[index])),
            proficiency: proficiency_at(level.min(30)),
            casting: system.text_at("attributes.spellcasting").parse().ok().or_else(of_class),
        }
    }

    /// `1d6 + @mod`. `None` if it is more than a sum of dice and of the numbers that are known here.
    pub fn formula(&self, text: &str, modifier: i32) -> Option<Dice> {
        let text = pattern!(r"\[[a-z ]*\]|\s").replace_all(text, "");
        let text = pattern!("@([a-zA-Z.]+)").replace_all(&text, |found: &regex::Captures| {
            let ability = pattern!(r"^abilities\.([a-z]{3})\.mod$").captures(&found[1]);
            match (&found[1], ability.and_then(|name| group(&name, 1).parse::<Ability>().ok())) {
                (_, Some(ability)) => self.modifiers[ability as usize].to_string(),
                ("mod", _) => modifier.to_string(),
                ("prof" | "attributes.prof", _) => self.proficiency.to_string(),
                _ => found[0].to_owned(),
            }
        });
        match text.replace("+-", "-").replace("--", "+").replace("++", "+").trim_start_matches('+') {
            "" => Some(Dice::flat(0)),
            text => text.parse().ok(),
        }
    }

    pub fn whole(&self, text: &str, modifier: i32) -> Option<i32> {
        let flat = self.formula(text, modifier).filter(Dice::is_flat)?;
        i16::try_from(flat.modifier()).ok().map(i32::from)
    }

    /// A bonus of the actor's. One that cannot be worked out is named, and counts as 0.
    pub fn bonus(&self, block: &mut StatBlock, path: &str) -> i32 {
        let text = self.system.text_at(path);
        self.whole(&text, 0).unwrap_or_else(|| {
            let warning = format!("its {path}, '{}', is left out", excerpt(&text));
            if !block.warnings.contains(&warning) {
                block.warnings.push(warning);
            }
            0
        })
    }

    pub fn read_health(&self, block: &mut StatBlock) -> Result<(), String> {
        let hp = self.system.at("attributes.hp").ok_or("it has no hit points")?;
        block.read_hit_dice(&hp.text("formula"));
        block.creature.max_hp = hp.number("max")?;
        if block.creature.kind != Kind::Player {
            return Ok(());
        }
        // A character has no maximum of its own: each class records what each level gave.
        let each_level = self.modifiers[Ability::Con as usize] + self.bonus(block, "attributes.hp.bonuses.level");
        let mut gains = Vec::new();
        for (_, class) in self.items.iter().filter(|(item, _)| item.text("type") == "class") {
            let die = class.at("hd.denomination").or_else(|| class.get("hitDice")).map(Record::as_text);
            let die: i32 = die.and_then(|die| die.trim_start_matches('d').parse::<u8>().ok()).map_or(0, i32::from);
            let steps =
                class.items("advancement").into_iter().chain(class.entries("advancement").into_iter().map(|it| it.1));
            for (_, gain) in
                steps.filter(|step| step.text("type") == "HitPoints").flat_map(|step| step.entries("value"))
            {
                let rolled = match gain.as_text().as_str() {
                    "max" => die,
                    "avg" => die / 2 + 1,
                    number => number.parse::<u8>().map_or(0, i32::from),
                };
                gains.push(i64::from((rolled + each_level).max(1)));
            }
        }
        let overall = i64::from(self.bonus(block, "attributes.hp.bonuses.overall"));
        let gained = (!gains.is_empty()).then(|| gains.iter().sum::<i64>() + overall);
        block.current_hp = hp.number("value")?;
        block.creature.max_hp = block.creature.max_hp.or(gained.max(block.current_hp));
        block.set_temp_hp(hp.int("temp"));
        Ok(())
    }

    pub fn read_armor(&self, block: &mut StatBlock) {
        let Some(ac) = self.system.at("attributes.ac") else { return };
        let [_, dex, con, _, wis, cha] = self.modifiers;
        let (mut suit, mut shield, mut worn) = (None, 0, Vec::new());
        for (item, data) in
            self.items.iter().filter(|(item, data)| item.text("type") == "equipment" && data.flag("equipped"))
        {
            let Some(armor) = data.get("armor") else { continue };
            let value = armor.int("value").unwrap_or(0) + armor.int("magicalBonus").unwrap_or(0);
            match data.at("type.value").or_else(|| armor.get("type")).map(Record::as_text).as_deref() {
                Some("shield") => shield = shield.max(value),
                Some("heavy") => suit = suit.max(Some(value)),
                Some("medium") => suit = suit.max(Some(value + dex.min(armor.int("dex").unwrap_or(2)))),
                Some("light" | "natural") => suit = suit.max(Some(value + dex)),
                _ => continue,
            }
            worn.push(item.as_text());
        }
        let flat = ac.int("flat").or(ac.int("value"));
        let body = match ac.text("calc").as_str() {
            "" | "flat" if flat.is_some() => return block.creature.ac = flat,
            "natural" => flat,
            "" | "default" => Some(suit.unwrap_or(10 + dex)),
            "mage" | "draconic" => Some(13 + dex),
            "unarmoredMonk" => Some(10 + dex + wis),
            "unarmoredBarb" => Some(10 + dex + con),
            "unarmoredBard" => Some(10 + dex + cha),
            _ => self.whole(&ac.text("formula"), 0).filter(|ac| *ac > 0),
        };
        if body.is_none() {
            block.not_understood("AC", &format!("{} {}", ac.text("calc"), ac.text("formula")));
        }
        let changes = self.effects().flat_map(|effect| effect.items("changes"));
        let added =
            changes.filter(|change| is_to_ac(*change)).filter_map(|change| self.whole(&change.text("value"), 0));
        block.creature.ac = body.map(|body| body + shield + added.take(100).sum::<i32>());
        block.note("Armor", &worn.join(", "));
    }

    /// The active effects that are on the actor now.
    fn effects(&self) -> impl Iterator<Item = Record<'a>> {
        let in_use = self.items.iter().filter(|(_, data)| data.text("equipped") != "false");
        let lent = in_use.flat_map(|(item, _)| item.items("effects")).filter(|effect| effect.flag("transfer"));
        // Older actors hold a copy of each effect that an item lends.
        let own = self.record.items("effects");
        let copied: Vec<_> = own.iter().map(|effect| effect.first_text(&["name", "label"])).collect();
        let lent = lent.filter(move |effect| !copied.contains(&effect.first_text(&["name", "label"])));
        own.into_iter().chain(lent).filter(|effect| !effect.flag("disabled"))
    }

    pub fn name_effects(&self, block: &mut StatBlock) {
        let unread = self.effects().filter(|effect| !effect.items("changes").into_iter().all(is_to_ac));
        let names: Vec<_> = unread.map(|effect| excerpt(&effect.first_text(&["name", "label"]))).collect();
        if !names.is_empty() {
            block.warnings.push(format!("active effects that are not applied: {}", names.join(", ")));
        }
    }
}

fn is_to_ac(change: Record) -> bool {
    change.text("key").ends_with("attributes.ac.bonus")
}
